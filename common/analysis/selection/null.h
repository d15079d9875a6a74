/* A statistic's distribution under neutrality, as a network gives it for the circumstances: some
 * quantiles, between which the tail is exponential.
 *
 * Evidence is kept as a surprise, -ln p, which under neutrality is exponential with mean 1. */
#ifndef COALPIPE_ANALYSIS_SELECTION_NULL_H
#define COALPIPE_ANALYSIS_SELECTION_NULL_H

#include "learn/mlp.h"

/* The outputs are the first quantile, and the logs of the steps from each to the next. */
enum { NULL_QUANTILES = 6 };
extern const double NULL_TAILS[NULL_QUANTILES]; /* the chance above each */

/* Of the example in `lane`. */
void null_quantiles(mlp_row *outputs, size_t lane, double quantiles[NULL_QUANTILES]);

/* Past the last quantile, a unit of surprise takes at least `least_scale` of the statistic. */
double null_surprise(const double quantiles[NULL_QUANTILES], double statistic, double least_scale);

/* The greatest of `tests` independent surprises, as one. */
double surprise_of_best(double surprise, double tests);

/* That the first of two independent surprises should exceed the second by so much. */
double surprise_of_contrast(double first, double second);

#endif
