/* A scan's results as text. */
#ifndef COALPIPE_ANALYSIS_SCAN_PRINT_H
#define COALPIPE_ANALYSIS_SCAN_PRINT_H

#include "analysis/scan/peaks.h"
#include "base/output.h"

struct scan_style {
    bool bedgraph, peaks;
    double time_unit;
    struct peak_rule peak_rule;
};

/* Returns 0, or -1 after reporting. */
int print_scan(struct scores *scores, const struct scan_style *style, struct output *out);

#endif
