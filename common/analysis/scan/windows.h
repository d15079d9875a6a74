/* Bins joined into windows, across the boundaries of chunks. */
#ifndef COALPIPE_ANALYSIS_SCAN_WINDOWS_H
#define COALPIPE_ANALYSIS_SCAN_WINDOWS_H

#include "analysis/scan/bins.h"
#include "analysis/scan/scores.h"

/* Set the first four, and zero the rest. */
struct windows {
    const struct scan_rules *rules;
    size_t samples;
    double least_callable;
    struct scores *scores; /* finished windows go here */

    bool any_callable; /* some window has enough callable sequence for a score */
    char *contig;
    int64_t contig_end;
    int64_t next;   /* the index of the first bin of the window being gathered */
    counter *total; /* of the bins that wait */
    counter *waiting;
    size_t first, end, capacity; /* in counters */
};

void windows_add(struct windows *windows, const struct chunk *chunk, const struct bins *bins);
/* Score the last windows. */
void windows_finish(struct windows *windows);
void windows_free(struct windows *windows);

#endif
