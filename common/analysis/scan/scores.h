/* The scored windows of a scan, and their ranks. */
#ifndef COALPIPE_ANALYSIS_SCAN_SCORES_H
#define COALPIPE_ANALYSIS_SCAN_SCORES_H

#include "analysis/scan/bins.h"

struct window {
    size_t contig;
    int64_t start, points;
    int64_t data_end; /* if it is inside the window, the contig's data end there */
    double callable;
};

/* Set `rules`, and zero the rest. */
struct scores {
    const struct scan_rules *rules;
    struct strings contigs;
    struct window *windows;
    /* Per window and group, in the order of a bin's sums: pairs, the mean TMRCA and each recent
     * share. NaN is no score. */
    double *values;
    size_t count, window_capacity, value_capacity;

    /* After scores_rank: per group, its scores at the first threshold, from the highest. */
    double **ranked;
    size_t *scored;
};

/* Returns the window's values, to be filled in. */
double *scores_add(struct scores *scores, const char *contig, struct window window);
/* Forget the windows so far. */
void scores_clear(struct scores *scores);
void scores_free(struct scores *scores);

static inline const double *scores_of(const struct scores *scores, size_t window, size_t group)
{
    return scores->values +
           (window * scores->rules->group_count + group) * group_width(scores->rules);
}

struct rank {
    double place; /* 1 for the highest; equal scores share the better place */
    double top;   /* the share of scored windows that are at least as high */
};

void scores_rank(struct scores *scores);
/* NaN for no score. */
struct rank rank_of(const struct scores *scores, size_t group, double recent);

#endif
