/* A whole scan, from TMRCAs or partial summaries to a result or a partial summary. */
#ifndef COALPIPE_ANALYSIS_SCAN_SCAN_H
#define COALPIPE_ANALYSIS_SCAN_SCAN_H

#include "analysis/scan/print.h"
#include "base/cli.h"

struct scan_options {
    struct scan_rules rules; /* but for the groups and the ages */
    struct population_options populations;
    bool thresholds_given; /* otherwise a range of ages is tested */
    bool rules_given;      /* otherwise those of partial summaries hold */
    bool partial, allow_gaps;
    double least_callable;
    struct scoring scoring;
    struct scan_style style;
    const char *output;
};

/* Returns 0, or -1 after reporting. */
int scan_run(const struct scan_options *options, const struct cli_args *args);

#endif
