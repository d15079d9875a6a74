/* Which segments are wanted, and what is said of each. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_CRITERIA_H
#define COALPIPE_ANALYSIS_SEGMENTS_CRITERIA_H

#include "stream/batch.h"

enum { LEAST_THRESHOLD = 2, MOST_THRESHOLD = 100000000 };

/* Stored in partial summaries as it stands. */
struct segment_criteria {
    double threshold; /* in generations */
    double least_morgans;
    uint32_t older;
    uint32_t from_tmrcas; /* runs of the stream's TMRCAs, and not a model of its genotypes */
};

struct segment {
    const char *contig;
    struct interval where;
    struct pair pair;
    double morgans;
    double tmrca, lower, upper;
};

/* Zeroed is empty. */
struct segments {
    struct segment *items;
    size_t count, capacity;
};

#endif
