/* The scan's inner loops. Each pair of a batch has a lane, in which its codes are summed down the
 * rows; so a pair's sum is the same in any batch and on any processor. Lanes past the batch's count
 * hold rubbish. */
#ifndef COALPIPE_ANALYSIS_SCAN_LANES_H
#define COALPIPE_ANALYSIS_SCAN_LANES_H

#include <stddef.h>

#include "analysis/scan/chances.h"
#include "simd/isa.h"
#include "stream/batch.h"

/* A run's floats lose little in being added. */
enum { MOST_RUN_STEPS = 256, MOST_STEP_WEIGHT = 255 };
enum { TIME_UNITS = 64 }; /* to a generation */

/* A row of the tile, and the number of points that it stands for. */
struct step {
    uint32_t row, weight;
};

struct run {
    const struct step *steps;
    uint32_t count, weight;
};

/* The lanes of a group's pairs: all ones in each, and a bit for each. */
struct lane_mask {
    uint64_t wide[BATCH_PAIRS], bits;
};

/* So many limits are counted in one pass. */
enum { LIMITS_A_PASS = 9 };

struct lane_kernels {
    /* The weighted sum of the means, in TIME_UNITS. MEAN_NONE adds NONE_TIME. */
    void (*times)(const struct batch *batch, const struct run *run, uint64_t *sums);
    /* For each limit, the weight of the cells in `lanes` whose code is at most that. */
    void (*count)(const struct batch *batch, const struct run *run, uint64_t lanes,
                  const uint16_t limits[LIMITS_A_PASS], uint32_t sums[LIMITS_A_PASS]);
    /* The weighted sum of the chances, in RECENT_UNITS. */
    void (*chances)(const struct batch *batch, const struct run *run, struct chances *table,
                    uint64_t *sums);
    uint64_t (*total)(const uint64_t *sums, const struct lane_mask *mask);
};
ISA_DECLARE(const struct lane_kernels, scan_lanes);

enum { NONE_TIME = TIME_UNITS / 16 };

#endif
