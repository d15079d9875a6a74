/* A chunk's sums, in bins along the genome. They are whole numbers, so the order in which pairs are
 * added changes nothing. A partial summary of a chunk is its bins as they lie in memory. */
#ifndef COALPIPE_ANALYSIS_SCAN_BINS_H
#define COALPIPE_ANALYSIS_SCAN_BINS_H

#include "analysis/scan/chances.h"
#include "analysis/scan/settings.h"

typedef __uint128_t counter;

/* A bin is these counters, the same in every shard, and then the sums of each group. Its index is
 * its start over the step. BIN_CALLABLE is in bp, summed over the samples. The last two, which only
 * a tested scan has, sum the points' genetic positions in MAP_UNITS, and their squares. */
enum { BIN_INDEX, BIN_POINTS, BIN_CALLABLE, BIN_MAP, BIN_MAP_SQUARES, BIN_COUNTERS };
#define MAP_UNITS 0x1p32 /* to a Morgan */
/* Over the cells that have a TMRCA: their number, their means in TIME_UNITS, and for each threshold
 * and then each age how many lie under it, in RECENT_UNITS. */
enum { SUM_CELLS, SUM_TIME, SUM_RECENT, MOST_FIGURES = SUM_RECENT + 2 * MOST_THRESHOLDS };

struct bins {
    counter *counters;
    size_t count, width;
};

/* Where a bin's sums start. */
static inline size_t bin_lead(const struct scan_rules *rules)
{
    return rules->tested ? BIN_COUNTERS : BIN_MAP;
}

/* Where a group's sums for the ages start. */
static inline size_t ages_lead(const struct scan_rules *rules)
{
    return SUM_RECENT + (size_t)rules->threshold_count;
}

static inline size_t group_width(const struct scan_rules *rules)
{
    return ages_lead(rules) + rules->age_count;
}

static inline size_t bin_width(const struct scan_rules *rules)
{
    return bin_lead(rules) + rules->group_count * group_width(rules);
}

static inline counter *bin_at(const struct bins *bins, size_t index)
{
    return bins->counters + index * bins->width;
}

/* Of the genetic positions of a bin's points, in Morgans. It must be a tested scan's, with points.
 */
double bin_map_mean(const counter *bin);
double bin_map_deviation(const counter *bin);

/* A group's figures, in the order of its sums: its pairs at a point, their mean TMRCA and each
 * share. All but the first are NaN if it has no cells. */
void bin_figures(const counter *bin, const struct scan_rules *rules, size_t group, double *figures);

/* Replace the bins by the chunk's, with no sums yet. Returns 0, or -1 after reporting. */
int bins_lay_out(struct bins *bins, const struct scan_rules *rules, const struct chunk *chunk,
                 size_t samples);

/* Add a shard's summary of the chunk to the bins, or start them from it if there are no counters.
 * False if it does not fit the chunk, or the bins so far. */
bool bins_add_summary(struct bins *bins, const struct scan_rules *rules, const struct chunk *chunk,
                      const struct bytes *summary);

void bins_free(struct bins *bins);

#endif
