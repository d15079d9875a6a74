/* The default filter, "gamma": all that its kernel needs for one chunk. */
#ifndef COALPIPE_TMRCA_GAMMA_PREPARED_H
#define COALPIPE_TMRCA_GAMMA_PREPARED_H

#include "tmrca/filter/model.h"
#include "tmrca/gamma/burn_in.h"
#include "tmrca/gamma/coefficients.h"
#include "tmrca/gamma/lookups.h"

/* Reported steps are cut into blocks, each with a checkpoint: the forward belief before it. */
enum { BLOCK_STEPS = 128, BELIEF_FLOATS = 2 };

struct gamma_chunk {
    const struct chunk *chunk;
    uint32_t haplotypes;
    struct steps steps;
    struct probes probes;
    const float *constants;
    struct step_coefficients *at_steps;
    struct site_coefficients *at_sites;

    /* The common alleles, or all in a small sample, as bits; see gamma_word. */
    uint64_t *carriers, *missing;
    uint32_t *bits; /* for each site and their end, how many of those precede it */
    size_t words;   /* of each haplotype */
    struct lookups lookups;
    struct rare_alleles rare;
    uint32_t *site_steps;
    struct burn_in burn_in[DIRECTIONS];
    float log_unit; /* log2 of 2·Ne */
};

/* Borrows the constants and the chunk. Also writes each point's row to `rows`. */
struct gamma_chunk gamma_chunk_new(const float *constants, const struct header *header,
                                   const struct chunk *chunk, uint32_t *rows, enum isa isa);
/* The same with only the steps, probes and coefficients, for running the filter on a device. */
struct gamma_chunk gamma_chunk_coefficients(const float *constants, const struct header *header,
                                            const struct chunk *chunk, uint32_t *rows,
                                            enum isa isa);
void gamma_chunk_free(struct gamma_chunk *prepared);

/* Where a haplotype's word of those bits is. STRIP_WORDS of all the haplotypes lie together. */
static inline size_t gamma_word(const struct gamma_chunk *prepared, uint32_t haplotype, size_t word)
{
    return (word / STRIP_WORDS * prepared->haplotypes + haplotype) * STRIP_WORDS +
           word % STRIP_WORDS;
}

static inline uint32_t gamma_blocks(const struct gamma_chunk *prepared)
{
    return (prepared->steps.end_reported - prepared->steps.first_reported + BLOCK_STEPS - 1) /
           BLOCK_STEPS;
}

/* As in struct filter_model. Checkpoints are floats, [block][α or β][pair]. */
struct gamma_kernels {
    void (*forward)(const struct gamma_chunk *prepared, struct batch *batch);
    void (*backward)(const struct gamma_chunk *prepared, struct batch *batch);
    void (*densities)(const struct gamma_chunk *prepared, struct batch *batch);
};
ISA_DECLARE(const struct gamma_kernels, gamma_kernels);

extern const struct filter_model gamma_model;

#endif
