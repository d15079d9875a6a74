/* The scan's inner loops. Each pair of a batch has a lane, in which its codes are summed down the
 * rows; so a pair's sum is the same in any batch and on any processor. Lanes past the batch's count
 * hold rubbish. */
#ifndef COALPIPE_ANALYSIS_SCAN_LANES_H
#define COALPIPE_ANALYSIS_SCAN_LANES_H

#include <stddef.h>

#include "analysis/scan/bins.h"
#include "simd/isa.h"
#include "stream/batch.h"

/* A run's floats lose little in being added. */
enum { MOST_RUN_STEPS = 256, MOST_STEP_WEIGHT = 255 };
enum { TIME_UNITS = 64 }; /* to a generation */

/* A row of the tile, and the number of points that it stands for. */
struct step {
    uint32_t row, weight;
};

/* Some steps of a span. */
struct run {
    uint32_t span, first_step, steps, weight;
};

struct runs {
    struct step *steps;
    struct run *at;
    size_t count;
};

/* The even pairs have the first half of the lanes. */
static inline uint32_t lane_of(uint32_t pair)
{
    return pair % 2 * (BATCH_PAIRS / 2) + pair / 2;
}

/* A group's pairs: all ones in the lane of each, and a bit for each. */
struct lane_group {
    uint64_t wide[BATCH_PAIRS], bits;
    uint32_t number;
};

/* The groups that have pairs in a batch, of `all` groups. */
struct lane_groups {
    struct lane_group at[BATCH_PAIRS];
    size_t count, all;
};

/* Each adds to the sums of every span and group, which lie `stride` apart. */
struct lane_kernels {
    /* The weighted sum of the means, in TIME_UNITS. MEAN_NONE adds NONE_TIME. */
    void (*times)(const struct batch *batch, struct runs runs, const struct lane_groups *groups,
                  counter *sums, size_t stride);
    /* For each of `stride` ascending limits, the weight of the cells whose code is at most that. */
    void (*count)(const struct batch *batch, struct runs runs, const struct lane_groups *groups,
                  const uint16_t *limits, uint64_t *sums, size_t stride);
    /* The weighted sum of the chances, in RECENT_UNITS. */
    void (*chances)(const struct batch *batch, struct runs runs, const struct lane_groups *groups,
                    struct chances *table, counter *sums, size_t stride);
};
ISA_DECLARE(const struct lane_kernels, scan_lanes);

enum { NONE_TIME = TIME_UNITS / 16 };

#endif
