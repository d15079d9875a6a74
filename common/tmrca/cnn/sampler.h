/* Random batches of a corpus, written into an engine's slot. A batch depends only on its seed. */
#ifndef COALPIPE_TMRCA_CNN_SAMPLER_H
#define COALPIPE_TMRCA_CNN_SAMPLER_H

#include "tmrca/cnn/corpus.h"
#include "tmrca/cnn/learn.h"

struct sampler {
    const struct corpus *corpus;
    uint64_t *tickets; /* running totals of the lessons' shares */
    int threads;
};

/* The sums that learn_loss takes. */
struct label_sums {
    double weight, broken;
};

/* Borrows the corpus. Release the sampler with free(sampler.tickets). */
struct sampler sampler_new(const struct corpus *corpus, int threads);

struct label_sums sampler_fill(const struct sampler *sampler, const struct engine *engine, int slot,
                               enum pair_kind kind, uint64_t seed);

#endif
