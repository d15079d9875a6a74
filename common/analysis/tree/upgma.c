/* The nearest-neighbour chain, which takes time quadratic in the leaves: follow nearest neighbours
 * until two clusters are each other's, join them, and go on from the rest of the chain. */
#include "analysis/tree/upgma.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* A cluster goes by its lowest leaf. */
struct clusters {
    double *times;
    uint32_t *live, live_count; /* ascending */
    uint32_t *nodes, *sizes;
};

/* Ties go to `favourite`, so that the chain never runs in a circle. */
static uint32_t nearest(const struct clusters *clusters, uint32_t from, uint32_t favourite)
{
    uint32_t best = favourite;
    double least = clusters->times[triangle_index(from, best)];
    for (uint32_t i = 0; i < clusters->live_count; i++) {
        uint32_t other = clusters->live[i];
        if (other == from || clusters->times[triangle_index(from, other)] >= least) continue;
        least = clusters->times[triangle_index(from, other)];
        best = other;
    }
    return best;
}

static void absorb(struct clusters *clusters, uint32_t kept, uint32_t gone)
{
    clusters->sizes[kept] += clusters->sizes[gone];
    double share = (double)clusters->sizes[gone] / clusters->sizes[kept];
    uint32_t count = 0;
    for (uint32_t i = 0; i < clusters->live_count; i++) {
        uint32_t other = clusters->live[i];
        if (other == gone) continue;
        clusters->live[count++] = other;
        if (other == kept) continue;
        /* In this form equal times stay exactly equal. */
        double *time = &clusters->times[triangle_index(kept, other)];
        *time += share * (clusters->times[triangle_index(gone, other)] - *time);
    }
    clusters->live_count = count;
}

struct tree upgma(double *times, uint32_t leaves)
{
    struct tree tree = {leaves, NEW(struct join, leaves - 1)};
    struct clusters clusters = {times, NEW(uint32_t, leaves), leaves, NEW(uint32_t, leaves),
                                NEW(uint32_t, leaves)};
    for (uint32_t i = 0; i < leaves; i++) {
        clusters.live[i] = clusters.nodes[i] = i;
        clusters.sizes[i] = 1;
    }
    uint32_t *chain = NEW(uint32_t, leaves), length = 0;
    for (uint32_t node = leaves; clusters.live_count > 1;) {
        if (!length) chain[length++] = clusters.live[0];
        uint32_t tip = chain[length - 1];
        uint32_t before = length > 1 ? chain[length - 2] : clusters.live[tip == clusters.live[0]];
        uint32_t next = nearest(&clusters, tip, before);
        if (length == 1 || next != before) {
            chain[length++] = next;
            continue;
        }
        length -= 2;
        uint32_t kept = MIN(tip, next), gone = MAX(tip, next);
        struct join join = {clusters.nodes[kept], clusters.nodes[gone],
                            times[triangle_index(tip, next)]};
        join.time =
            fmax(join.time, fmax(tree_time(&tree, join.left), tree_time(&tree, join.right)));
        tree.joins[node - leaves] = join;
        clusters.nodes[kept] = node++;
        absorb(&clusters, kept, gone);
    }
    FREE_ALL(chain, clusters.live, clusters.nodes, clusters.sizes);
    return tree;
}

uint32_t *tree_leaf_places(const struct tree *tree)
{
    uint32_t *places = NEW(uint32_t, tree->leaves), *stack = NEW(uint32_t, tree->leaves);
    uint32_t depth = 0, place = 0;
    for (stack[depth++] = tree_root(tree); depth;) {
        uint32_t node = stack[--depth];
        if (node < tree->leaves) {
            places[node] = place++;
        } else {
            stack[depth++] = tree->joins[node - tree->leaves].right;
            stack[depth++] = tree->joins[node - tree->leaves].left;
        }
    }
    free(stack);
    return places;
}
