/* A scan's results as text. */
#ifndef COALPIPE_ANALYSIS_SCAN_PRINT_H
#define COALPIPE_ANALYSIS_SCAN_PRINT_H

#include "analysis/scan/scores.h"
#include "base/output.h"

struct scan_style {
    bool bedgraph, rank, peaks;
    double time_unit;
    double top, above; /* what makes a peak; `above` is negative unless given */
    int64_t gap;       /* the most that parts two windows of one peak; negative for the default */
};

struct scan_printer {
    const struct scan_style *style;
    const struct scan_settings *settings;
    struct output *out;
};

void print_scan_header(const struct scan_printer *printer);
/* Print and clear the windows so far, unless the style needs them all at once. */
void print_scan_early(const struct scan_printer *printer, struct scores *scores);
/* Print what is left at the end. */
void print_scan(const struct scan_printer *printer, struct scores *scores);

#endif
