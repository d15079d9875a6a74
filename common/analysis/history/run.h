/* The whole of tmrca-history: from a stream of pairs to its tables. */
#ifndef COALPIPE_ANALYSIS_HISTORY_RUN_H
#define COALPIPE_ANALYSIS_HISTORY_RUN_H

#include "analysis/history/gather.h"
#include "analysis/history/print.h"

struct history_options {
    struct gather_options gather;
    enum history_layout layout;
    double generation_time;        /* to print years; or 0 */
    struct output *table, *splits; /* the second may be NULL */
};

int write_history(struct merge *merge, const struct history_options *options);

#endif
