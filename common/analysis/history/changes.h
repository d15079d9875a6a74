/* The prior: a curve of log sizes is a sum of a few changes, each sudden, gradual or exponential,
 * and of a slight drift. How many there are, and when, is averaged over by Gibbs sampling. */
#ifndef COALPIPE_ANALYSIS_HISTORY_CHANGES_H
#define COALPIPE_ANALYSIS_HISTORY_CHANGES_H

#include "analysis/history/smc.h"

/* The log-likelihood of a curve x is pull·x − x·precision·x / 2. */
struct curve_likelihood {
    uint32_t epochs;
    double pull[MOST_CURVE_EPOCHS], precision[MOST_CURVE_EPOCHS][MOST_CURVE_EPOCHS];
};

struct curve_posterior {
    double mean[MOST_CURVE_EPOCHS], covariance[MOST_CURVE_EPOCHS][MOST_CURVE_EPOCHS];
};

/* With `across`, the curve is that of two populations relative to their own, and ends near 0. */
void changes_posterior(struct curve_posterior *posterior, const struct curve_likelihood *likelihood,
                       bool across, int sweeps);

#endif
