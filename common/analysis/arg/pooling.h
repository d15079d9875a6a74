/* The pairs' TMRCAs at one point of each block, and their means under the nodes of its tree. */
#ifndef COALPIPE_ANALYSIS_ARG_POOLING_H
#define COALPIPE_ANALYSIS_ARG_POOLING_H

#include "analysis/arg/linkage.h"
#include "analysis/arg/piece.h"
#include "stream/merge.h"

struct pooling {
    uint32_t leaves, block_count;
    struct pair *pairs; /* of leaves */
    size_t pair_count, pair_capacity;
    uint16_t **tiles; /* for each 64 pairs, a row of their coded means for each block */
    size_t tile_capacity;
    int64_t *remoteness; /* by block, as in piece.h */
    uint32_t *fixed;     /* the time that each code stands for */

    struct pooled *sums; /* scratch */
    uint32_t *place_of, *spans, *highest, *join_of;
};

/* Read the batches of the merge's current chunk, for `count` blocks. Only a sample of the pairs is
 * kept, since more would gain nothing. Returns 0, or -1 after reporting. Free it either way. */
int pooling_read(struct pooling *pooling, struct merge *merge, const struct block *blocks,
                 uint32_t count);
void pooling_free(struct pooling *pooling);

/* Fill in the pairs and means of the joins that the linkage made last, in their order. The block
 * counts from the first that was read for. */
void pooling_means(struct pooling *pooling, const struct linkage *linkage, uint32_t block,
                   struct piece_join *joins);

#endif
