/* Where along the genome a node's time changes enough to be worth the edges of a new node. */
#ifndef COALPIPE_ANALYSIS_ARG_RUNS_H
#define COALPIPE_ANALYSIS_ARG_RUNS_H

#include "analysis/arg/estimates.h"

/* A run is some successive joins of one node. */
struct join_run {
    float time; /* the mean over its run */
    bool starts;
    bool moved; /* its children are not those of the node's last join */
};

/* The caller frees the result, which like `estimates` has an entry for each join. */
struct join_run *find_runs(const struct piece *piece, const struct join_estimate *estimates);

#endif
