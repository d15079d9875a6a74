/* tmrca-arg from end to end. */
#ifndef COALPIPE_ANALYSIS_ARG_RUN_H
#define COALPIPE_ANALYSIS_ARG_RUN_H

#include "base/cli.h"

struct arg_options {
    const char *output;
    int64_t bridge;
    bool text, partial, allow_gaps;
};

/* Returns 0, or -1 after reporting. */
int infer_arg(const struct arg_options *options, const struct cli_args *args);

#endif
