/* Simulated pairs with their true TMRCAs, laid out for fitting the default filter. */
#ifndef COALPIPE_FITTING_FILTER_EXAMPLE_H
#define COALPIPE_FITTING_FILTER_EXAMPLE_H

#include "learn/mlp.h"
#include "stream/batch.h"
#include "tmrca/gamma/features.h"

_Static_assert((int)BATCH_PAIRS == (int)MLP_BLOCK, "a row of examples is a batch of pairs");

/* Over the step's points; times are in units of 2·Ne. */
struct step_truth {
    mlp_row mean, mean_log2;
    float points;
};

/* The first batch of a stream's first chunk. Bit i is pair i. */
struct example {
    struct steps steps;
    struct features features;
    struct step_truth *truth;
    uint64_t *differ, *share; /* at each site */
    mlp_row *observed;        /* the share of each step; NULL if all of it */
    float scale;              /* the mean true TMRCA */
};

/* From a stream that true-tmrca wrote. Free the example even if reading fails. */
int example_read(struct example *example, const char *path);
void example_free(struct example *example);

#endif
