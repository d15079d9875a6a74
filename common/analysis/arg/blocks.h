/* Blocks: runs of sites whose carriers nest, so that one tree has a branch for each. */
#ifndef COALPIPE_ANALYSIS_ARG_BLOCKS_H
#define COALPIPE_ANALYSIS_ARG_BLOCKS_H

#include "analysis/arg/panel.h"

enum { MOST_CLADES = 64 }; /* in one block */

struct block {
    uint32_t first_site, end_site, first_clade;
    struct interval where; /* a chunk's blocks cover the whole contig */
};

/* There is at least one. */
struct blocks {
    struct block *at; /* one more than `count` */
    uint32_t count;
    uint32_t *clades; /* for each block, a site for each set of carriers, the commonest first */
};

void blocks_cut(struct blocks *blocks, const struct panel *panel, const struct chunk *chunk);
void blocks_free(struct blocks *blocks);

static inline uint32_t block_middle(const struct block *block)
{
    return (block->first_site + block->end_site) / 2;
}

/* How one block's clades nest. Clade 0 is all the leaves, and clade c + 1 the block's c-th. */
struct nesting {
    uint32_t count, sizes[MOST_CLADES + 1];
    uint8_t parents[MOST_CLADES + 1];
    uint8_t *of_leaf; /* its smallest clade; the caller provides the room */
};

void nesting_find(struct nesting *nesting, const struct panel *panel, const struct blocks *blocks,
                  uint32_t block);

/* One step of a positional Burrows-Wheeler transform: order the leaves so that each clade is
 * together, and otherwise as they were. */
void nesting_sort(const struct nesting *nesting, const uint32_t *from, uint32_t *to);

#endif
