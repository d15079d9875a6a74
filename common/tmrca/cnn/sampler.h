/* Random batches of a corpus. A batch depends only on its seed. */
#ifndef COALPIPE_TMRCA_CNN_SAMPLER_H
#define COALPIPE_TMRCA_CNN_SAMPLER_H

#include "tmrca/cnn/corpus.h"
#include "tmrca/cnn/learn.h"

/* The sums that learn_loss takes. */
struct label_sums {
    double weight, broken;
};

struct sampler {
    const struct corpus *corpus;
    struct engine *engine;
    uint64_t *shares_before; /* running totals of the chunks' shares */
    size_t window_count, pairs;
    int threads;

    /* The latest batch. */
    struct window *windows;
    uint32_t *labels; /* as learn_loss takes them */
    struct label_sums sums;
};

/* Borrows the corpus, which is on the engine's device, and the engine. */
struct sampler sampler_new(const struct corpus *corpus, struct engine *engine, size_t windows,
                           size_t pairs, int threads);
void sampler_free(struct sampler *sampler);

/* This is all on the host, so the device may be busy meanwhile. */
void sampler_draw(struct sampler *sampler, enum pair_kind kind, uint64_t seed);
/* Launch the forward pass and the loss on the latest batch. */
int sampler_run(struct sampler *sampler);

#endif
