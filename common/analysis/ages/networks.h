/* The networks that date and polarise variants, and their weights, which tools/fit/ages.sh fits to
 * simulations. Each corrects the prior that the history gives. */
#ifndef COALPIPE_ANALYSIS_AGES_NETWORKS_H
#define COALPIPE_ANALYSIS_AGES_NETWORKS_H

#include <math.h>

#include "analysis/ages/features.h"
#include "learn/mlp.h"

/* The logs of the mean and the median, less the prior's; then how far the interval reaches below
 * and above the median in logs, before softplus. Ages are in units of 2·Ne generations, and count
 * from when the oldest carrier lived. This is equation 13 of coalpipe-methods(7). */
enum { OUT_MEAN, OUT_MEDIAN, OUT_BELOW, OUT_ABOVE, AGE_OUTPUTS };
#define INTERVAL_TAIL 0.025

extern const struct mlp AGE_NETWORK;
/* One output: the log odds that the allele is derived, less the prior's; equation 15. */
extern const struct mlp POLARITY_NETWORK;

/* The kind of TMRCAs that weights suit. Summaries store these numbers. */
enum calibration { UNCALIBRATED, FOR_GAMMA, FOR_FLOW, FOR_CNN, FOR_ARRAY, CALIBRATIONS };

/* What made some TMRCAs. */
struct provenance {
    enum calibration calibration;
    uint32_t constants; /* for the default filter, their CRC-32 */
};

/* `header` is of TMRCAs. */
struct provenance provenance_of(const struct header *header);

/* NULL for UNCALIBRATED. */
const float *age_weights(enum calibration calibration);
/* Were those weights fitted to TMRCAs from these very constants? */
bool is_calibrated(struct provenance provenance);
const float *polarity_weights(void);

static inline float softplus(float x)
{
    return fmaxf(x, 0) + log1pf(expf(-fabsf(x)));
}

#endif
