/* The chance that a posterior lies under a threshold, by its codes, worked out when first needed.
 */
#ifndef COALPIPE_ANALYSIS_SCAN_CHANCES_H
#define COALPIPE_ANALYSIS_SCAN_CHANCES_H

#include "stream/codes.h"

enum { RECENT_UNITS = 1 << 24 }; /* to certainty */

/* Means are rounded to a grain, from 1; grain 0 is MEAN_NONE. The padding spreads the shapes over
 * the cache. */
enum { GRAINS = MEAN_CODES / MEAN_GRAIN + 16 };

/* One thread's. Zeroed is empty, once the threshold is set. */
struct chances {
    double threshold;
    uint32_t known[SHAPE_CODES * GRAINS]; /* the chance in RECENT_UNITS, plus 1; or 0 */
};

static inline uint32_t chance_index(uint32_t mean, uint32_t shape)
{
    uint32_t grain = (mean + MEAN_GRAIN / 2) / MEAN_GRAIN;
    return shape * GRAINS + grain + (grain == 0 && mean != MEAN_NONE);
}

/* Fill in known[index], and return it. */
uint32_t chance_learn(struct chances *chances, uint32_t index);

#endif
