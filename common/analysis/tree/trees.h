/* Local trees, and their matrices, as text. */
#ifndef COALPIPE_ANALYSIS_TREE_TREES_H
#define COALPIPE_ANALYSIS_TREE_TREES_H

#include "analysis/tree/requests.h"
#include "base/output.h"
#include "stream/merge.h"

struct tree_options {
    const char *samples, *samples_file;
    struct output *trees, *matrices, *leaves; /* any may be NULL */
    bool bare;                                /* trees without the table around them */
    double time_unit;
};

/* Returns 0, or -1 after reporting. */
int write_trees(struct merge *merge, struct bed *requests, const struct tree_options *options);

#endif
