/* What is inferred from one chunk: how the tree changes from block to block over its core, and the
 * evidence on the time of each node that was rebuilt. A partial summary stores it, with the small
 * structs as they stand. Times are in units of 2·Ne generations. */
#ifndef COALPIPE_ANALYSIS_ARG_PIECE_H
#define COALPIPE_ANALYSIS_ARG_PIECE_H

#include "analysis/arg/networks.h"
#include "stream/chunk.h"

/* Nodes are numbered as in linkage.h. */
struct piece_join {
    uint32_t node, children[2]; /* the first child has no more leaves than the second */
    uint32_t pairs;             /* of the stream's, with a leaf below each child */
    float mean;                 /* of their TMRCAs */
    float link[LINK_OUTPUTS];
};

struct piece_block {
    struct interval where; /* it may reach beyond the core */
    int64_t remoteness;    /* how far from its middle the TMRCAs were taken, in bp */
    float weight;          /* its length, in θ */
    uint32_t join_count;   /* children come first, and the root last */
};

/* Zeroed is empty. With under two leaves, there are no joins. */
struct piece {
    uint64_t digest; /* of the chunk's genotypes: the same for all regions that cut one chunk */
    uint32_t leaves;
    uint32_t inherited; /* the first block lists every node; this many were not rebuilt there */
    struct piece_block *blocks;
    struct piece_join *joins;
    size_t block_count, block_capacity, join_count, join_capacity;
};

void piece_free(struct piece *piece);

void piece_encode(const struct piece *piece, struct bytes *payload);
/* False if the payload is damaged. Only replay.h can tell whether its joins make trees. */
bool piece_decode(struct piece *piece, const struct bytes *payload);

/* Make `piece` what a single run would have made of both, if `next` starts where it ends and is of
 * the same chunk. Returns false, and changes nothing, if it cannot follow. */
bool piece_extend(struct piece *piece, const struct piece *next);

#endif
