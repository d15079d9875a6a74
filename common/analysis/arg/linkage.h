/* A binary tree, and rebuilding its upper part. The nodes that are opened are taken apart, the
 * subtrees below them become clusters, and clusters that are each other's best partners join until
 * one is left. Every join prunes one subtree and regrafts it, so a node keeps its number wherever
 * the tree stays as it was, which a bonus favours. */
#ifndef COALPIPE_ANALYSIS_ARG_LINKAGE_H
#define COALPIPE_ANALYSIS_ARG_LINKAGE_H

#include "analysis/arg/blocks.h"
#include "analysis/arg/links.h"

/* Nodes below the number of leaves are the leaves. */
struct linked_node {
    uint32_t parent, children[2];   /* or NO_INDEX */
    uint32_t first_leaf, last_leaf; /* its leaves are a list, by `next_leaf` */
    bool open;                      /* then so is its parent */
    bool suspect;                   /* it was opened for its own sake, not for a descendant's */
    uint8_t clade;                  /* of a cluster: the smallest that holds more than it */
};

enum { LEFT, RIGHT };

struct linkage {
    uint32_t leaves, root;
    struct linked_node *nodes;
    struct cluster *clusters; /* by node */
    uint32_t *next_leaf;
    uint32_t *joined, joined_count; /* by the last rebuilding, children first */

    /* The shipped network's, unless the caller changes them. `watch`, unless NULL, is shown the
     * network's inputs for every link. */
    const float *weights;
    void (*watch)(void *context, const struct link *links, size_t count, mlp_row *values);
    void *context;

    struct linkage_scratch *scratch;
};

/* For two or more leaves. Every node starts open. */
void linkage_init(struct linkage *linkage, uint32_t leaves);
void linkage_free(struct linkage *linkage);

/* Open a node, unless it is a leaf, and all above it. */
void linkage_open(struct linkage *linkage, uint32_t node);

/* Leaves no node open, and every clade of `nesting` a subtree. The nodes that are not open must
 * already agree with it. `orders` are the leaves by their matches to the LEFT and the RIGHT. */
void linkage_rebuild(struct linkage *linkage, const struct focus *focus,
                     const struct nesting *nesting, const uint32_t *const orders[2]);

#endif
