/* Average-linkage clustering of pairwise TMRCAs. */
#ifndef COALPIPE_ANALYSIS_TREE_UPGMA_H
#define COALPIPE_ANALYSIS_TREE_UPGMA_H

#include <stddef.h>
#include <stdint.h>

/* Nodes below `leaves` are the leaves. Node leaves + i is joins[i], and the last is the root. */
struct join {
    uint32_t left, right; /* the left holds the lowest leaf */
    double time;          /* the mean TMRCA between the two sides, and never below theirs */
};

struct tree {
    uint32_t leaves;
    struct join *joins;
};

/* Where a matrix with only its lower triangle keeps two different leaves' value. */
static inline size_t triangle_index(size_t a, size_t b)
{
    return a > b ? a * (a - 1) / 2 + b : b * (b - 1) / 2 + a;
}

static inline size_t triangle_size(size_t leaves)
{
    return leaves * (leaves - 1) / 2;
}

/* `times` is such a triangle for two or more leaves, without NaN; it is overwritten. The caller
 * frees the joins. */
struct tree upgma(double *times, uint32_t leaves);

static inline uint32_t tree_root(const struct tree *tree)
{
    return 2 * tree->leaves - 2;
}

static inline double tree_time(const struct tree *tree, uint32_t node)
{
    return node < tree->leaves ? 0 : tree->joins[node - tree->leaves].time;
}

/* Each leaf's place from the left, from 0. The caller frees the array. */
uint32_t *tree_leaf_places(const struct tree *tree);

#endif
