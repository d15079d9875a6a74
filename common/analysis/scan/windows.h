/* Bins joined into windows, across the boundaries of chunks. */
#ifndef COALPIPE_ANALYSIS_SCAN_WINDOWS_H
#define COALPIPE_ANALYSIS_SCAN_WINDOWS_H

#include "analysis/scan/baseline.h"
#include "base/spool.h"

struct window {
    size_t contig;
    int64_t start, points;
    int64_t data_end; /* if it is inside the window, the contig's data end there */
    double callable;
    double deviation; /* of its points on the map, in Morgans */
};

struct windows {
    const struct scan_rules *rules;
    size_t samples;
    double least_callable;

    /* Each window, and then every group's figures as bin_figures gives them. NaN is no score. */
    struct spool finished;
    struct strings contigs;
    struct blocks blocks;
    bool any_callable; /* some window has enough callable sequence for a score */

    int64_t contig_end;
    int64_t next;   /* the index of the first bin of the window being gathered */
    counter *total; /* of the bins that wait */
    counter *waiting;
    size_t first, end, capacity; /* in counters */
};

/* Each returns 0, or -1 after reporting. Free the windows even if opening fails. */
int windows_open(struct windows *windows, const struct scan_rules *rules,
                 const struct header *header, double least_callable);
int windows_add(struct windows *windows, const struct chunk *chunk, const struct bins *bins);
/* Score the last windows, and go back to the first. */
int windows_finish(struct windows *windows);
void windows_free(struct windows *windows);

#endif
