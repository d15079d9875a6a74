/* Runs of high windows, merged. */
#ifndef COALPIPE_ANALYSIS_SCAN_PEAKS_H
#define COALPIPE_ANALYSIS_SCAN_PEAKS_H

#include "analysis/scan/scores.h"

/* What makes a window high: a q of at most `limit`; or a score in that share of the highest; or a
 * score of at least that. */
enum peak_test { PEAKS_SIGNIFICANT, PEAKS_TOP, PEAKS_ABOVE };

#define DEFAULT_FDR 0.05
#define DEFAULT_TOP 0.01 /* where there is no test */

struct peak_rule {
    enum peak_test test;
    double limit;
    int64_t gap; /* the most that parts two windows of one peak; negative for the default */
};

struct peak {
    struct score best;
    int64_t first, last, summit; /* where those windows start */
    int64_t windows;
};

/* The rows are rewound. The peaks, which the caller frees, are in the order of their starts. */
struct peak *find_peaks(struct scores *scores, struct peak_rule rule, size_t *count);

#endif
