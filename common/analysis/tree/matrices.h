/* The TMRCAs of all pairs at a few of a chunk's points. */
#ifndef COALPIPE_ANALYSIS_TREE_MATRICES_H
#define COALPIPE_ANALYSIS_TREE_MATRICES_H

#include "formats/roster.h"
#include "stream/merge.h"

enum { MOST_LEAVES = 20000 };

/* Zeroed is empty. */
struct matrices {
    uint32_t leaves;
    const char **names; /* the roster's */
    size_t count;
    uint32_t *points; /* the listed point nearest to each position */
    uint16_t *codes;  /* a triangle for each, as in upgma.h */
};

/* Read the batches of the merge's current chunk. The leaves are the `wanted` haplotypes that are
 * present, and every pair of them must come. Returns 0, or -1 after reporting. */
int matrices_read(struct matrices *matrices, struct merge *merge, const struct roster *roster,
                  const bool *wanted, const int64_t *positions, size_t count);
void matrices_free(struct matrices *matrices);

#endif
