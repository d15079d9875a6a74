/* The features of a variant's genotypes. */
#include "analysis/ages/features.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/rough.h"
#include "popgen/kept.h"

static uint32_t first_carrier(struct allele allele, size_t words)
{
    if (allele.list != allele.list_end) return *allele.list;
    return allele.row ? (uint32_t)bits_first(allele.row, words) : NO_INDEX;
}

static struct rare_alleles singletons_by_sample(const struct chunk *chunk)
{
    const struct genotypes *all = &chunk->genotypes;
    struct genotypes lone = genotypes_for(all->haplotypes);
    for (uint32_t s = 0; s < all->count; s++) {
        uint32_t first = chunk->sites[s].count == 1
                             ? first_carrier(genotypes_allele(all, s), all->words) & ~1U
                             : NO_INDEX;
        genotypes_add_list(&lone, &first, first < all->haplotypes);
    }
    struct rare_alleles singletons = rare_alleles_of(&lone, 0, lone.count, NULL);
    genotypes_free(&lone);
    return singletons;
}

static void describe_chunk(struct sample_context *sample)
{
    const double ample_theta = 500, least_wrong = 3e-4;
    const struct header *header = sample->header;
    const struct columns *columns = &sample->columns;
    uint32_t sites = sample->chunk->site_count;
    double theta = sites ? columns->places[sites - 1].theta : 0;
    double lost = kept_deficit(header_kept(header));
    sample->mean_age = mean_sample_age(header);
    const double features[CHUNK_FEATURES - HISTORY_MARKS] = {
        header->epochs > 1,
        sample_is_array(sample),
        1 - kept_share(header_kept(header), 1),
        lost >= 1 && kept_share(header_kept(header), 1) == 0,
        log1p(lost),
        log1p(400 * lost / MAX(columns->present, 2)),
        log(fmax(header->wrong_ancestral[1], least_wrong) / least_wrong),
        log(fmin(theta + 1, ample_theta) / ample_theta),
        log1p(200 * sample->mean_age / header->ne),
        header->assumptions & ASSUMED_RECOMBINATION,
    };
    for (size_t f = 0; f < COUNT_OF(features); f++) sample->features[f] = (float)features[f];
    memcpy(sample->features + COUNT_OF(features), sample->prior.marks, sizeof sample->prior.marks);
}

static void forget_chunk(struct sample_context *sample)
{
    rare_alleles_free(&sample->singletons);
    neighbourhood_free(&sample->shared);
    columns_free(&sample->columns);
}

void sample_context_update(struct sample_context *sample, const struct chunk *chunk)
{
    forget_chunk(sample);
    sample->chunk = chunk;
    sample->surroundings = ISA_SELECT(surroundings, isa_chosen());
    columns_init_sparse(&sample->columns, sample->header, chunk);
    neighbourhood_init(&sample->shared, &sample->columns);
    prior_update(&sample->prior, sample->header, MAX(sample->columns.present, 2));
    sample->singletons = singletons_by_sample(chunk);
    describe_chunk(sample);
}

void sample_context_free(struct sample_context *sample)
{
    forget_chunk(sample);
    prior_free(&sample->prior);
}

double oldest_carrier(const struct sample_context *sample, const struct target *target)
{
    const struct header *header = sample->header;
    struct allele allele = target->allele;
    double oldest = 0;
    if (!header->sample_ages) return 0;
    for (size_t w = 0; w < sample->columns.words; w++) {
        uint64_t word = allele.row ? allele.row[w] : 0;
        for (; allele.list != allele.list_end && *allele.list / 64 == w; allele.list++)
            word |= (uint64_t)1 << *allele.list % 64;
        if (target->flipped)
            word = sample->columns.everyone[w] & ~word & ~(allele.missing ? allele.missing[w] : 0);
        EACH_BIT(h, word, w) oldest = MAX(oldest, haplotype_age(header, (uint32_t)h));
    }
    return oldest;
}

struct target unpolarised(struct target target)
{
    if (2 * target.count > target.called) target_flip(&target);
    target.polarity = POLARITY_UNKNOWN;
    target.log_odds = 0;
    return target;
}

float prior_log_odds(const struct sample_context *sample, const struct target *target)
{
    return prior_at(&sample->prior, target->count, target->called)->log_branch -
           prior_at(&sample->prior, target->called - target->count, target->called)->log_branch;
}

/* An indel lies between two sites. */
static struct spot spot_of(const struct sample_context *sample, const struct target *target)
{
    const struct chunk *chunk = sample->chunk;
    const struct place *places = sample->columns.places;
    if (target->site != NO_INDEX)
        return (struct spot){places[target->site], target->site, target->site + 1};
    int64_t position = chunk->variants[target->variant].position;
    uint32_t next = FIRST_FROM(chunk->sites, chunk->site_count, position);
    uint32_t a = next - (next > 0), b = MIN(next, chunk->site_count - 1);
    double share = a == b ? 0
                          : (double)(position - chunk->sites[a].position) /
                                (double)(chunk->sites[b].position - chunk->sites[a].position);
    return (struct spot){{places[a].theta + share * (places[b].theta - places[a].theta),
                          places[a].rho + share * (places[b].rho - places[a].rho)},
                         next,
                         next};
}

/* A singleton's branch is long if its sample has many others nearby. */
static void describe_lone(const struct sample_context *sample, const struct target *target,
                          struct spot spot, float features[LONE_REACHES + 1])
{
    static const double reaches[LONE_REACHES] = {4, 16, 64, 256}; /* in θ */
    memset(features, 0, (LONE_REACHES + 1) * sizeof *features);
    if (target->count != 1 || target->flipped) return;
    const struct place *places = sample->columns.places;
    uint32_t carrier = first_carrier(target->allele, sample->columns.words) & ~1U;
    if (carrier >= sample->chunk->genotypes.haplotypes) return;
    const uint32_t *first = sample->singletons.alleles + sample->singletons.starts[carrier];
    const uint32_t *end = sample->singletons.alleles + sample->singletons.starts[carrier + 1];
    const uint32_t *left = rare_allele_from(first, end, spot.first), *right = left;
    double theta = spot.place.theta, widest = reaches[LONE_REACHES - 1];
    for (size_t i = 0; i < LONE_REACHES; i++) {
        while (left > first && theta - places[left[-1]].theta < reaches[i]) left--;
        while (right < end && places[*right].theta - theta < reaches[i]) right++;
        features[i] = rough_log2((double)(right - left + (target->site == NO_INDEX)));
    }
    double to_end = places[sample->chunk->site_count - 1].theta - theta;
    features[LONE_REACHES] = (float)((MIN(theta, widest) + MIN(to_end, widest)) / widest);
}

void genotype_features(const struct sample_context *sample, const struct target *target,
                       float features[GENOTYPE_FEATURES])
{
    const struct prior_age *prior = prior_at(&sample->prior, target->count, target->called);
    float n = (float)target->called, k = (float)target->count;
    float doubt = 1 / (1 + expf(target->log_odds));
    double unit = sample->mean_age > 0 ? 2 * sample->header->ne * expf(prior->mean_log) : 1;
    const float own[OWN_FEATURES] = {
        rough_log2(n),
        1 / n,
        k / n,
        rough_log2(k / (n - k)),
        1 / k,
        1 / (n - k),
        (float)(target->count == 1),
        (float)(target->polarity == POLARITY_UNKNOWN),
        doubt,
        rough_log2(1 + doubt * n),
        prior->mean_log,
        prior->log_mean - prior->mean_log,
        prior->sd_log,
        prior->log_branch + (float)M_LN2 * rough_log2(k / 2),
        (float)kept_share(header_kept(sample->header), MIN(k, n - k)),
        4 * (1 - n / (float)sample->prior.haplotypes),
        (float)(target->site == NO_INDEX),
        rough_log2(1 + oldest_carrier(sample, target) / unit),
    };
    struct spot spot = spot_of(sample, target);
    memcpy(features, own, sizeof own);
    memcpy(features + OWN_FEATURES, sample->features, sizeof sample->features);
    describe_lone(sample, target, spot, features + OWN_FEATURES + CHUNK_FEATURES);
    sample->surroundings(&sample->shared, target, spot, features + SAMPLE_FEATURES);
}
