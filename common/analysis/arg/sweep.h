/* A chunk's topology, from left to right: one tree a block, each made from the one before. Only the
 * part in doubt is rebuilt, so a block costs far less than a tree does. The sweep starts at the
 * first site of the left flank and uses no TMRCAs, so it is the same wherever the core lies. */
#ifndef COALPIPE_ANALYSIS_ARG_SWEEP_H
#define COALPIPE_ANALYSIS_ARG_SWEEP_H

#include "analysis/arg/linkage.h"

struct sweep {
    const struct panel *panel;
    const struct blocks *blocks;
    uint32_t next_block;
    struct linkage linkage;

    struct nesting nesting;
    uint32_t *left_order, *spare_order, *right_ranks;
    uint32_t *checkpoints,
        *right_orders;     /* at the end of each run of blocks, and within this run */
    double *reviews;       /* by node: the panel_distance at which it is opened */
    uint32_t *marks, mark; /* by node */
    uint32_t *suspects, suspect_count, *tops;
};

/* Borrows the panel, which has two or more leaves, and the blocks. */
void sweep_init(struct sweep *sweep, const struct panel *panel, const struct blocks *blocks);
void sweep_free(struct sweep *sweep);

/* Make sweep->linkage the tree of the next block. */
void sweep_advance(struct sweep *sweep);

#endif
