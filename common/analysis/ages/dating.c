#include "analysis/ages/dating.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ages/networks.h"
#include "base/parallel.h"

/* A given ancestor is reviewed if its frequency leaves less odds for it than the first, and
 * overruled if they fall below the second. It is never taken as surer than the third. */
static const float SETTLED_LOG_ODDS = 6, OVERRULING_LOG_ODDS = -1.4F, SUREST_LOG_ODDS = 20;

static void forget_chunk(struct dating *dating)
{
    sorter_free(&dating->sorter);
    FREE_ALL(dating->targets, dating->target_of, dating->estimates);
}

void dating_free(struct dating *dating)
{
    forget_chunk(dating);
    sample_context_free(&dating->sample);
    *dating = (struct dating){0};
}

/* False if the variant cannot be dated. `indel` is its number if it is one. */
static bool make_target(struct target *target, const struct chunk *chunk, uint32_t v,
                        uint32_t indel)
{
    const struct variant *variant = &chunk->variants[v];
    *target = (struct target){.variant = v,
                              .site = NO_INDEX,
                              .polarity = variant->polarity,
                              .count = variant->count,
                              .called = variant->called};
    if (variant->point == NO_INDEX) return false;
    if (variant->status == VARIANT_FIXED) return target->fixed = true;
    if (variant->status == VARIANT_USED) {
        const struct site *site = &chunk->sites[target->site = variant->site];
        target->allele = genotypes_allele(&chunk->genotypes, variant->site);
        target->polarity = site->polarity;
        target->count = site->count;
        target->called = site->called;
    } else if (is_dated_indel(variant) && chunk->site_count) {
        target->allele = genotypes_allele(&chunk->indels, indel);
    } else {
        return false;
    }
    return target->count > 0 && target->count < target->called;
}

void dating_choose(struct dating *dating, const struct chunk *chunk, const bool *wanted)
{
    forget_chunk(dating);
    sample_context_update(&dating->sample, chunk);
    dating->targets = NEW(struct target, chunk->variant_count);
    dating->target_of = NEW(uint32_t, chunk->variant_count);
    dating->count = 0;
    for (uint32_t v = 0, indels = 0; v < chunk->variant_count; v++) {
        bool chosen = (!wanted || wanted[v]) &&
                      make_target(&dating->targets[dating->count], chunk, v, indels);
        dating->target_of[v] = chosen ? (uint32_t)dating->count++ : NO_INDEX;
        indels += is_dated_indel(&chunk->variants[v]);
    }
    dating->estimates = NEW(struct estimate, dating->count);
}

/* Up to MLP_BLOCK targets on their way through a network. */
struct block {
    mlp_row *values;
    size_t count, targets[MLP_BLOCK];
};

static struct block block_new(const struct mlp *network)
{
    mlp_row *values = xaligned(mlp_units(network), sizeof(mlp_row));
    memset(values, 0, network->widths[0] * sizeof(mlp_row));
    return (struct block){.values = values};
}

static void block_add(struct block *block, size_t target, const float *features, size_t count)
{
    for (size_t f = 0; f < count; f++) block->values[f][block->count] = features[f];
    block->targets[block->count++] = target;
}

static size_t blocks_for(size_t targets)
{
    return (targets + MLP_BLOCK - 1) / MLP_BLOCK;
}

/* From its frequency and what is given, that the chunk's allele is the derived one. */
static float given_log_odds(const struct sample_context *sample, const struct target *target)
{
    float log_odds = prior_log_odds(sample, target);
    if (target->polarity == POLARITY_UNKNOWN) return log_odds;
    float wrong = (float)sample->header->wrong_ancestral[target->polarity - POLARITY_LOW];
    return fminf(log_odds + logf((1 - wrong) / wrong), SUREST_LOG_ODDS);
}

struct polarising {
    struct dating *dating;
    uint32_t *doubted; /* targets */
    size_t count;
};

static void polarise_block(void *context, int worker, size_t index)
{
    (void)worker;
    const struct polarising *run = context;
    struct target *targets = run->dating->targets;
    struct block block = block_new(&POLARITY_NETWORK);
    for (size_t i = index * MLP_BLOCK; i < MIN((index + 1) * MLP_BLOCK, run->count); i++) {
        struct target minor = unpolarised(targets[run->doubted[i]]);
        float features[GENOTYPE_FEATURES];
        genotype_features(&run->dating->sample, &minor, features);
        block_add(&block, run->doubted[i], features, GENOTYPE_FEATURES);
    }
    mlp_forward(&POLARITY_NETWORK, polarity_weights(), block.values);
    for (size_t i = 0; i < block.count; i++) {
        struct target *target = &targets[block.targets[i]];
        float for_minor = block.values[mlp_first_output(&POLARITY_NETWORK)][i];
        target->log_odds += unpolarised(*target).flipped ? -for_minor : for_minor;
        if (target->log_odds < (target->polarity ? OVERRULING_LOG_ODDS : 0)) target_flip(target);
    }
    free(block.values);
}

void dating_polarise(struct dating *dating)
{
    struct polarising run = {dating, NEW(uint32_t, dating->count), 0};
    for (size_t t = 0; t < dating->count; t++) {
        struct target *target = &dating->targets[t];
        if (target->fixed) continue;
        target->log_odds = given_log_odds(&dating->sample, target);
        if (target->polarity == POLARITY_UNKNOWN || target->log_odds < SETTLED_LOG_ODDS)
            run.doubted[run.count++] = (uint32_t)t;
    }
    parallel_for(dating->threads, blocks_for(run.count), polarise_block, &run);
    free(run.doubted);
}

int dating_tally(struct dating *dating, struct merge *merge)
{
    if (merge->chunk.pair_count > TALLY_MOST)
        return fail("more than %u pairs cannot be tallied; choose fewer with vcf2pairs --near",
                    TALLY_MOST);
    sorter_init(&dating->sorter, &merge->chunk, merge->header->pair_choice, &dating->sample.columns,
                dating->targets, dating->count, dating->tallying);
    return sorter_read(&dating->sorter, merge, dating->threads);
}

void dating_encode(const struct dating *dating, struct bytes *payload)
{
    struct spread *spread = NEW(struct spread, 1);
    for (size_t t = 0; t < dating->count; t++) {
        uint8_t flipped = dating->targets[t].flipped;
        bytes_append(payload, &flipped, 1);
        for (int part = 0; part < STRATA * SIDES; part++) {
            tally_spread(&dating->sorter.tallies[part / SIDES][t][part % SIDES], spread);
            spread_encode(spread, payload);
        }
    }
    free(spread);
}

bool dating_add_encoded(struct dating *dating, const struct bytes *payload, size_t strata,
                        bool first)
{
    size_t at = 0;
    for (size_t t = 0; t < dating->count; t++) {
        struct target *target = &dating->targets[t];
        if (at == payload->size || payload->data[at] > !target->fixed) return false;
        if (payload->data[at++] != target->flipped) {
            if (!first) return false;
            target_flip(target);
            target->log_odds = 0;
        }
        for (size_t part = 0; part < strata * SIDES; part++) {
            size_t stratum = dating->tallying == TALLY_ALL ? SUBSAMPLE : part / SIDES;
            struct tally *tally = stratum < dating->sorter.strata
                                      ? &dating->sorter.tallies[stratum][t][part % SIDES]
                                      : NULL;
            if (!tally_add_encoded(tally, payload, &at)) return false;
        }
    }
    return at == payload->size;
}

void dating_bounds(const struct dating *dating, size_t target, struct spread spreads[SIDES],
                   struct bound bounds[SIDES])
{
    static struct spread nothing;
    for (int side = 0; side < SIDES; side++)
        tally_spread(&dating->sorter.tallies[SUBSAMPLE][target][side], &spreads[side]);
    bool singleton = dating->targets[target].count == 1;
    rule_bounds(singleton ? &nothing : &spreads[CONCORDANT], &spreads[DISCORDANT], bounds);
    if (singleton && bounds[DISCORDANT].kept)
        bounds[CONCORDANT].time = oldest_carrier(&dating->sample, &dating->targets[target]);
}

/* A rare allele on a very long branch may be a hundred times older than its prior. The network has
 * seen few such, and can overshoot the branch's end. */
static double overshoot(const struct target *target, const struct estimate *estimate, double unit)
{
    const double rare = 0.02, old = 0.6, leeway = 1.5;
    if (target->count > rare * target->called || !estimate->bounds[DISCORDANT].kept) return 1;
    double most = fmax(leeway * rule_age(estimate->bounds), old * unit);
    return fmax(estimate->ages[AGE_MEAN] / most, 1);
}

static void read_ages(const struct dating *dating, const struct block *block, size_t i,
                      bool uses_pairs)
{
    const struct target *target = &dating->targets[block->targets[i]];
    const struct prior_age *prior = prior_at(&dating->sample.prior, target->count, target->called);
    mlp_row *out = block->values + mlp_first_output(&AGE_NETWORK);
    struct estimate *estimate = &dating->estimates[block->targets[i]];
    double unit = 2 * dating->sample.header->ne, *ages = estimate->ages;
    ages[AGE_MEAN] = unit * expf(prior->log_mean + out[OUT_MEAN][i]);
    ages[AGE_MEDIAN] = unit * expf(prior->mean_log + out[OUT_MEDIAN][i]);
    ages[AGE_LOWER] = ages[AGE_MEDIAN] * expf(-softplus(out[OUT_BELOW][i]));
    ages[AGE_UPPER] = ages[AGE_MEDIAN] * expf(softplus(out[OUT_ABOVE][i]));
    double since = oldest_carrier(&dating->sample, target);
    double excess = uses_pairs ? overshoot(target, estimate, unit) : 1;
    for (int figure = 0; figure < AGE_FIGURES; figure++)
        ages[figure] = since + ages[figure] / excess;
}

struct estimating {
    struct dating *dating;
    struct estimator estimator;
    struct spread *spreads; /* for each worker */
};

static void estimate_block(void *context, int worker, size_t index)
{
    const struct estimating *run = context;
    struct dating *dating = run->dating;
    struct block block = block_new(&AGE_NETWORK);
    struct spread *spreads = run->spreads + (size_t)worker * SIDES;
    for (size_t t = index * MLP_BLOCK; t < MIN((index + 1) * MLP_BLOCK, dating->count); t++) {
        const struct target *target = &dating->targets[t];
        struct estimate *estimate = &dating->estimates[t];
        *estimate = (struct estimate){.ages = {NAN, NAN, NAN, NAN}};
        dating_bounds(dating, t, spreads, estimate->bounds);
        for (int side = 0; side < SIDES && t + 1 < dating->count; side++)
            tally_prefetch_all(&dating->sorter.tallies[SUBSAMPLE][t + 1][side]);
        if (target->fixed) continue;
        if (!run->estimator.weights) {
            estimate->ages[AGE_MEAN] = rule_age(estimate->bounds);
            continue;
        }
        float features[AGE_FEATURES] = {0};
        genotype_features(&dating->sample, target, features);
        if (run->estimator.uses_pairs)
            pair_features(&dating->sample, target, spreads, estimate->bounds,
                          features + GENOTYPE_FEATURES);
        block_add(&block, t, features, AGE_FEATURES);
    }
    if (block.count) mlp_forward(&AGE_NETWORK, run->estimator.weights, block.values);
    for (size_t i = 0; i < block.count; i++)
        read_ages(dating, &block, i, run->estimator.uses_pairs);
    free(block.values);
}

void dating_estimate(struct dating *dating, struct estimator estimator)
{
    struct estimating run = {dating, estimator,
                             NEW(struct spread, (size_t)MAX(dating->threads, 1) * SIDES)};
    parallel_for(dating->threads, blocks_for(dating->count), estimate_block, &run);
    free(run.spreads);
}

/* A SNP's alleles are single capitals, even where its record joins it to a deletion. */
static void set_reference(struct age_row *row, const char *ref)
{
    static const char letters[] = "ACGT", *const bases[] = {"A", "C", "G", "T"};
    const char *letter = *ref ? strchr(letters, toupper((unsigned char)*ref)) : NULL;
    bool snp = row->status != AGE_NOT_SNP && row->status != AGE_FILTERED;
    row->ref = snp && letter ? bases[letter - letters] : ref;
    row->padding = ref + strlen(row->ref);
}

static struct age_row variant_row(const struct chunk *chunk, const struct variant *variant)
{
    static const enum age_status statuses[VARIANT_STATUSES] = {
        [VARIANT_USED] = AGE_NO_PAIRS,     [VARIANT_MONOMORPHIC] = AGE_MONOMORPHIC,
        [VARIANT_FIXED] = AGE_FIXED,       [VARIANT_MASKED] = AGE_MASKED,
        [VARIANT_FILTERED] = AGE_FILTERED, [VARIANT_NOT_SNP] = AGE_NOT_SNP};
    static const enum basis bases[] = {[POLARITY_UNKNOWN] = BASIS_UNKNOWN,
                                       [POLARITY_LOW] = BASIS_LOW,
                                       [POLARITY_HIGH] = BASIS_HIGH};
    struct age_row row = age_row_blank(statuses[variant->status]);
    row.chrom = chunk->contig;
    row.pos = variant->position + 1;
    const char *id = chunk->text + variant->id;
    row.id = *id && strcmp(id, ".") != 0 ? id : NULL;
    row.ancestral = chunk->text + variant->base;
    row.derived = chunk->text + variant->allele;
    set_reference(&row, chunk->text + variant->ref);
    row.count = variant->count;
    row.haplotypes = variant->called;
    row.basis = bases[variant->polarity];
    return row;
}

struct age_row dating_row(const struct dating *dating, uint32_t variant)
{
    const struct chunk *chunk = dating->sample.chunk;
    struct age_row row = variant_row(chunk, &chunk->variants[variant]);
    uint32_t t = dating->target_of[variant];
    if (t == NO_INDEX) return row;
    const struct target *target = &dating->targets[t];
    memcpy(row.ages, dating->estimates[t].ages, sizeof row.ages);
    memcpy(row.bounds, dating->estimates[t].bounds, sizeof row.bounds);
    row.tallied = true;
    if (target->fixed) return row;
    row.status = isnan(row.ages[AGE_MEAN]) ? AGE_NO_PAIRS : AGE_OK;
    row.count = target->count;
    if (row.basis == BASIS_UNKNOWN || target->flipped) {
        row.basis = row.basis == BASIS_UNKNOWN ? BASIS_INFERRED : BASIS_OVERRULED;
        row.confidence = 1 / (1 + exp(-(double)target->log_odds));
    }
    if (target->flipped) {
        const char *derived = row.ancestral;
        row.ancestral = row.derived;
        row.derived = derived;
    }
    return row;
}
