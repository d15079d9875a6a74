/* The networks behind selectvar, and their weights, which tools/fit/selection.sh fits. */
#ifndef COALPIPE_ANALYSIS_SELECTION_NETWORKS_H
#define COALPIPE_ANALYSIS_SELECTION_NETWORKS_H

#include "analysis/selection/features.h"
#include "analysis/selection/null.h"

/* The log odds of selection, which is the test's statistic; then, if there was selection, the
 * median strength and the ends of its interval. */
enum { SWEEP_SCORE, SWEEP_MEDIAN, SWEEP_LOWER, SWEEP_UPPER, SWEEP_OUTPUTS };
extern const struct mlp SWEEP_NETWORK;
/* The score's null distribution, from the circumstances alone. */
extern const struct mlp VARIANT_NULL_NETWORK;

const float *sweep_weights(void);
const float *variant_null_weights(void);

/* A strength is the log of 2·Ne·s, but reaches 0 with s: far below this, selection does nothing.
 * See equation 17 of coalpipe-methods(7). */
#define NEARLY_NEUTRAL 10.0

static inline double strength_of(double s, double ne)
{
    return log1p(2 * ne * s / NEARLY_NEUTRAL);
}

static inline double coefficient_of(double strength, double ne)
{
    return NEARLY_NEUTRAL * expm1(fmax(strength, 0)) / (2 * ne);
}

#endif
