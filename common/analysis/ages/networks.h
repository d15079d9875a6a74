/* The networks that date and polarise variants, and their weights, which tools/fit/ages.sh fits to
 * simulations. Each corrects the prior that the history gives. */
#ifndef COALPIPE_ANALYSIS_AGES_NETWORKS_H
#define COALPIPE_ANALYSIS_AGES_NETWORKS_H

#include "analysis/ages/features.h"
#include "learn/mlp.h"

/* The logs of the mean and the median, less the prior's; then how far the interval reaches below
 * and above the median in logs, before softplus. */
enum { OUT_MEAN, OUT_MEDIAN, OUT_BELOW, OUT_ABOVE, AGE_OUTPUTS };
#define INTERVAL_TAIL 0.025

extern const struct mlp AGE_NETWORK;
/* One output: the log odds that the allele is derived, less the prior's. */
extern const struct mlp POLARITY_NETWORK;

/* Which TMRCAs weights suit. Summaries store these numbers. */
enum calibration { UNCALIBRATED, FOR_GAMMA, FOR_FLOW, FOR_CNN, CALIBRATIONS };

/* `header` is of TMRCAs. */
enum calibration calibration_of(const struct header *header);
/* NULL for UNCALIBRATED. */
const float *age_weights(enum calibration calibration);
/* Weights to be used with no features of pairs. */
const float *genotype_weights(void);
const float *polarity_weights(void);

static inline float softplus(float x)
{
    return fmaxf(x, 0) + log1pf(expf(-fabsf(x)));
}

#endif
