/* tmrca-segments, from its inputs to its output. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_RUN_H
#define COALPIPE_ANALYSIS_SEGMENTS_RUN_H

#include "analysis/segments/printer.h"
#include "base/cli.h"

struct segment_options {
    struct segment_criteria criteria;
    bool criteria_given;
    struct segment_style style;
    bool partial, allow_gaps;
    const char *output;
};

/* Returns 0, or -1 after reporting. */
int segments_run(const struct segment_options *options, const struct cli_args *args);

#endif
