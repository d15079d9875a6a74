#include "analysis/ages/dating.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ages/networks.h"
#include "base/parallel.h"

static void forget_chunk(struct dating *dating)
{
    neighbourhood_free(&dating->sample.shared);
    columns_free(&dating->sample.columns);
    sorter_free(&dating->sorter);
    free(dating->targets);
    free(dating->target_of);
    free(dating->estimates);
}

void dating_free(struct dating *dating)
{
    forget_chunk(dating);
    prior_free(&dating->sample.prior);
    *dating = (struct dating){0};
}

static bool can_be_dated(const struct chunk *chunk, const struct variant *variant)
{
    if (variant->point == NO_INDEX) return false;
    if (variant->status != VARIANT_USED) return variant->status == VARIANT_FIXED;
    const struct site *site = &chunk->sites[variant->site];
    return site->count > 0 && site->count < site->called;
}

void dating_choose(struct dating *dating, const struct chunk *chunk, const bool *wanted)
{
    forget_chunk(dating);
    struct sample_context *sample = &dating->sample;
    columns_init(&sample->columns, sample->header, chunk);
    neighbourhood_init(&sample->shared, &sample->columns);
    prior_update(&sample->prior, sample->header, MAX(sample->columns.present, 2));
    dating->chunk = chunk;
    dating->targets = NEW(struct target, chunk->variant_count);
    dating->target_of = NEW(uint32_t, chunk->variant_count);
    dating->count = 0;
    for (uint32_t v = 0; v < chunk->variant_count; v++) {
        const struct variant *variant = &chunk->variants[v];
        dating->target_of[v] = NO_INDEX;
        if ((wanted && !wanted[v]) || !can_be_dated(chunk, variant)) continue;
        struct target target = {v, variant->site, variant->count, variant->called, false, 0};
        if (variant->site != NO_INDEX) {
            target.count = chunk->sites[variant->site].count;
            target.called = chunk->sites[variant->site].called;
        }
        dating->target_of[v] = (uint32_t)dating->count;
        dating->targets[dating->count++] = target;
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

static size_t blocks_of(const struct dating *dating)
{
    return (dating->count + MLP_BLOCK - 1) / MLP_BLOCK;
}

static void polarise_block(void *context, int worker, size_t index)
{
    (void)worker;
    struct dating *dating = context;
    struct block block = block_new(&POLARITY_NETWORK);
    for (size_t t = index * MLP_BLOCK; t < MIN((index + 1) * MLP_BLOCK, dating->count); t++) {
        uint32_t site = dating->targets[t].site;
        if (site == NO_INDEX || dating->chunk->sites[site].polarity != POLARITY_UNKNOWN) continue;
        float features[GENOTYPE_FEATURES];
        genotype_features(&dating->sample, &dating->targets[t], features);
        block_add(&block, t, features, GENOTYPE_FEATURES);
    }
    if (block.count) mlp_forward(&POLARITY_NETWORK, polarity_weights(), block.values);
    for (size_t i = 0; i < block.count; i++) {
        struct target *target = &dating->targets[block.targets[i]];
        float log_odds = prior_log_odds(&dating->sample, target) +
                         block.values[mlp_first_output(&POLARITY_NETWORK)][i];
        target->flipped = log_odds < 0;
        target->log_odds = fabsf(log_odds);
        if (target->flipped) target->count = target->called - target->count;
    }
    free(block.values);
}

void dating_polarise(struct dating *dating)
{
    parallel_for(dating->threads, blocks_of(dating), polarise_block, dating);
}

int dating_tally(struct dating *dating, struct merge *merge)
{
    if (merge->chunk.pair_count > TALLY_MOST)
        return fail("more than %u pairs cannot be tallied; choose fewer with vcf2pairs --near",
                    TALLY_MOST);
    sorter_init(&dating->sorter, dating->chunk, &dating->sample.columns, dating->targets,
                dating->count);
    return sorter_read(&dating->sorter, merge, dating->threads);
}

void dating_encode(const struct dating *dating, struct bytes *payload)
{
    struct spread spread;
    for (size_t t = 0; t < dating->count; t++) {
        uint8_t flipped = dating->targets[t].flipped;
        bytes_append(payload, &flipped, 1);
        for (int side = 0; side < SIDES; side++) {
            tally_spread(&dating->sorter.tallies[t][side], &spread);
            spread_encode(&spread, payload);
        }
    }
}

bool dating_add_encoded(struct dating *dating, const struct bytes *payload)
{
    size_t at = 0;
    for (size_t t = 0; t < dating->count; t++) {
        if (at == payload->size || payload->data[at++] != dating->targets[t].flipped) return false;
        for (int side = 0; side < SIDES; side++)
            if (!tally_add_encoded(&dating->sorter.tallies[t][side], payload, &at)) return false;
    }
    return at == payload->size;
}

void dating_bounds(const struct dating *dating, size_t target, struct spread spreads[SIDES],
                   struct bound bounds[SIDES])
{
    static struct spread nothing;
    for (int side = 0; side < SIDES; side++)
        tally_spread(&dating->sorter.tallies[target][side], &spreads[side]);
    bool singleton = dating->targets[target].count == 1;
    rule_bounds(singleton ? &nothing : &spreads[CONCORDANT], &spreads[DISCORDANT], bounds);
    if (singleton && bounds[DISCORDANT].kept) bounds[CONCORDANT].time = 0;
}

static void read_ages(const struct dating *dating, const struct block *block, size_t i)
{
    const struct target *target = &dating->targets[block->targets[i]];
    const struct prior_age *prior = prior_at(&dating->sample.prior, target->count, target->called);
    mlp_row *out = block->values + mlp_first_output(&AGE_NETWORK);
    double unit = 2 * dating->sample.header->ne, *ages = dating->estimates[block->targets[i]].ages;
    ages[AGE_MEAN] = unit * expf(prior->log_mean + out[OUT_MEAN][i]);
    ages[AGE_MEDIAN] = unit * expf(prior->mean_log + out[OUT_MEDIAN][i]);
    ages[AGE_LOWER] = ages[AGE_MEDIAN] * expf(-softplus(out[OUT_BELOW][i]));
    ages[AGE_UPPER] = ages[AGE_MEDIAN] * expf(softplus(out[OUT_ABOVE][i]));
}

struct estimating {
    struct dating *dating;
    struct estimator estimator;
};

static void estimate_block(void *context, int worker, size_t index)
{
    (void)worker;
    const struct estimating *run = context;
    struct dating *dating = run->dating;
    struct block block = block_new(&AGE_NETWORK);
    struct spread spreads[SIDES];
    for (size_t t = index * MLP_BLOCK; t < MIN((index + 1) * MLP_BLOCK, dating->count); t++) {
        const struct target *target = &dating->targets[t];
        struct estimate *estimate = &dating->estimates[t];
        *estimate = (struct estimate){.ages = {NAN, NAN, NAN, NAN}};
        dating_bounds(dating, t, spreads, estimate->bounds);
        for (int side = 0; side < SIDES && t + 1 < dating->count; side++)
            tally_prefetch_all(&dating->sorter.tallies[t + 1][side]);
        if (target->site == NO_INDEX) continue;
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
    for (size_t i = 0; i < block.count; i++) read_ages(dating, &block, i);
    free(block.values);
}

void dating_estimate(struct dating *dating, struct estimator estimator)
{
    struct estimating run = {dating, estimator};
    parallel_for(dating->threads, blocks_of(dating), estimate_block, &run);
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
    struct age_row row = variant_row(dating->chunk, &dating->chunk->variants[variant]);
    uint32_t t = dating->target_of[variant];
    if (t == NO_INDEX) return row;
    const struct target *target = &dating->targets[t];
    memcpy(row.ages, dating->estimates[t].ages, sizeof row.ages);
    memcpy(row.bounds, dating->estimates[t].bounds, sizeof row.bounds);
    row.tallied = true;
    if (target->site == NO_INDEX) return row;
    if (!isnan(row.ages[AGE_MEAN])) row.status = AGE_OK;
    row.count = target->count;
    if (row.basis == BASIS_UNKNOWN) {
        row.basis = BASIS_INFERRED;
        row.confidence = 1 / (1 + exp(-(double)target->log_odds));
    }
    if (target->flipped) {
        const char *derived = row.ancestral;
        row.ancestral = row.derived;
        row.derived = derived;
    }
    return row;
}
