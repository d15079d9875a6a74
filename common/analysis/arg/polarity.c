/* datevar's inference comes first. Near the root it is often in doubt, and a tree with the wrong
 * root has poor times however they are pooled. There, some pairs' TMRCAs decide: the commoner
 * allele is the derived one if its carriers coalesce before they meet the others. The stream has no
 * TMRCAs in the flanks, so these pairs are decoded here. */
#include "analysis/arg/polarity.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/ages/dating.h"
#include "base/random.h"
#include "stream/codes.h"
#include "tmrca/filters.h"

enum { BATCHES = 4 };
static const float SETTLED = 4;      /* log odds that pairs will not overturn */
static const float PAIRS_WEIGHT = 5; /* in log odds, of the log of a ratio of their times */

struct doubt {
    uint32_t site, point;
    float log_odds;  /* that the carriers' allele is derived */
    uint32_t across; /* pairs with one of each allele, and the sum of their coded TMRCAs */
    uint32_t across_codes;
    uint16_t within_code; /* the highest of pairs with the commoner allele */
};

static bool may_be_inverted(const struct header *header, const struct site *site)
{
    return site->count > 1 && (site->polarity == POLARITY_UNKNOWN ||
                               header->wrong_ancestral[site->polarity - POLARITY_LOW] > 0);
}

/* Marks the sites that datevar inverts with confidence, and lists those in doubt. It takes a
 * chunk's variants, so it is shown the sites as such. */
static size_t infer_from_genotypes(uint64_t *inverted, struct doubt *doubts,
                                   const struct header *header, const struct chunk *chunk)
{
    struct chunk view = *chunk;
    view.variants = NEW(struct variant, chunk->site_count);
    view.variant_count = 0;
    for (uint32_t s = 0; s < chunk->site_count; s++)
        if (may_be_inverted(header, &chunk->sites[s]))
            view.variants[view.variant_count++] =
                (struct variant){chunk->sites[s].position, s, .status = VARIANT_USED};
    struct dating dating = {.sample.header = header, .threads = 1};
    if (view.variant_count) {
        dating_choose(&dating, &view, NULL);
        dating_polarise(&dating);
    }
    size_t count = 0;
    for (size_t t = 0; t < dating.count; t++) {
        const struct target *target = &dating.targets[t];
        if (target->log_odds < SETTLED)
            doubts[count++] = (struct doubt){
                target->site, .log_odds = target->flipped ? -target->log_odds : target->log_odds};
        else if (target->flipped)
            bits_set(inverted, target->site);
    }
    dating_free(&dating);
    free(view.variants);
    return count;
}

/* The chunk with a point at each doubt, and no other. The caller frees the points. */
static struct chunk view_at_doubts(const struct chunk *chunk, struct doubt *doubts, size_t count)
{
    struct chunk view = *chunk;
    view.points = NEW(struct point, count);
    view.point_count = view.variant_count = 0;
    for (size_t d = 0; d < count; d++) {
        int64_t position = chunk->sites[doubts[d].site].position;
        if (!d || view.points[view.point_count - 1].position < position)
            view.points[view.point_count++] = (struct point){position, POINT_GRID, NO_INDEX};
        doubts[d].point = view.point_count - 1;
    }
    view.core =
        (struct interval){view.points->position, view.points[view.point_count - 1].position + 1};
    return view;
}

static void draw_pairs(struct batch *batch, const uint32_t *present, uint32_t count,
                       struct random *random)
{
    for (batch->count = 0; batch->count < BATCH_PAIRS; batch->count++) {
        uint64_t a = random_below(random, count),
                 b = (a + 1 + random_below(random, count - 1)) % count;
        batch->pairs[batch->count] = (struct pair){present[MIN(a, b)], present[MAX(a, b)]};
    }
}

static bool has_bit(const struct chunk *chunk, const uint64_t *plane, uint32_t haplotype,
                    uint32_t site)
{
    return plane && bit_at(chunk_bits(chunk, plane, haplotype), site);
}

static bool is_commoner(const struct site *site)
{
    return 2 * site->count > site->called;
}

static void add_pairs(struct doubt *doubt, const struct chunk *chunk, const struct batch *batch,
                      const uint16_t *codes)
{
    uint32_t site = doubt->site;
    for (uint32_t i = 0; i < batch->count; i++) {
        struct pair pair = batch->pairs[i];
        if (has_bit(chunk, chunk->missing, pair.a, site) ||
            has_bit(chunk, chunk->missing, pair.b, site))
            continue;
        bool a = has_bit(chunk, chunk->carriers, pair.a, site),
             b = has_bit(chunk, chunk->carriers, pair.b, site);
        bool within = a == b && a == is_commoner(&chunk->sites[site]);
        doubt->across += a != b;
        doubt->across_codes += a != b ? codes[i] : 0U;
        doubt->within_code = (uint16_t)MAX(doubt->within_code, within * codes[i]);
    }
}

static void decode_pairs(struct doubt *doubts, size_t count, const struct header *header,
                         const struct chunk *chunk)
{
    uint32_t *present = NEW(uint32_t, header_haplotypes(header)), haplotypes = 0;
    for (uint32_t h = 0; h < header_haplotypes(header); h++)
        if (chunk->present[h]) present[haplotypes++] = h;
    struct chunk view = view_at_doubts(chunk, doubts, count);
    struct filter filter;
    struct batch batch = {0};
    struct random random = {1};
    if (filter_open(&filter, filter_models[0], header, NULL) == 0 && haplotypes > 2) {
        filter_begin_chunk(&filter, &view);
        for (int k = 0; k < BATCHES; k++) {
            draw_pairs(&batch, present, haplotypes, &random);
            filter_posteriors(&filter, &batch);
            for (struct doubt *doubt = doubts; doubt < doubts + count; doubt++)
                add_pairs(doubt, chunk, &batch,
                          batch.mean + (size_t)filter.rows[doubt->point] * batch.count);
        }
    }
    filter_close(&filter);
    batch_free(&batch);
    FREE_ALL(present, view.points);
}

uint64_t *inverted_sites(const struct header *header, const struct chunk *chunk)
{
    uint64_t *inverted = NEW(uint64_t, chunk_words(chunk));
    struct doubt *doubts = NEW(struct doubt, chunk->site_count);
    size_t count = infer_from_genotypes(inverted, doubts, header, chunk);
    if (count) decode_pairs(doubts, count, header, chunk);
    for (struct doubt *doubt = doubts; doubt < doubts + count; doubt++) {
        if (doubt->across && doubt->within_code) {
            float codes =
                (float)doubt->across_codes / (float)doubt->across - (float)doubt->within_code;
            float for_commoner = PAIRS_WEIGHT * (float)M_LN2 * codes / MEAN_PER_OCTAVE;
            doubt->log_odds +=
                is_commoner(&chunk->sites[doubt->site]) ? for_commoner : -for_commoner;
        }
        if (doubt->log_odds < 0) bits_set(inverted, doubt->site);
    }
    free(doubts);
    return inverted;
}
