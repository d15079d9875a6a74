/* Each pair is followed along the contig with the two paths from its haplotypes up to their common
 * ancestor. Only when an edge of a path ends is anything done, and only from that edge upward. Long
 * edges, near the top, are the ones that end, so the cost hardly grows with the sample. */
#include "tmrca/truth/tmrca.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "stream/codes.h"

struct step {
    const struct genealogy_node *node;
    int64_t until; /* the path up to here holds before this position */
};

struct path {
    struct step *steps;
    size_t top, capacity;
};

struct walk {
    const struct genealogy *genealogy;
    const struct contig_genealogy *contig;
    const struct chunk *chunk;
    struct path paths[2];
};

static const struct genealogy_node *top_of(const struct path *path)
{
    return path->steps[path->top].node;
}

static bool climb(const struct contig_genealogy *contig, struct path *path, int64_t position)
{
    struct step top = path->steps[path->top];
    if (!top.node->edge_count) return false;
    const struct genealogy_edge *edge = &contig->edges[top.node->first_edge];
    for (size_t count = top.node->edge_count; count > 1; count -= count / 2)
        edge += edge[count / 2].where.start <= position ? count / 2 : 0;
    if (position < edge->where.start || position >= edge->where.end) return false;
    if (++path->top == path->capacity) RESERVE(path->steps, path->capacity, path->top + 1);
    path->steps[path->top] =
        (struct step){&contig->nodes[edge->parent], MIN(top.until, edge->where.end)};
    return true;
}

/* Make both paths end at the common ancestor at `position`. False if there is none. */
static bool meet(struct walk *walk, int64_t position)
{
    struct path *a = &walk->paths[0], *b = &walk->paths[1];
    while (a->steps[a->top].until <= position) a->top--;
    while (b->steps[b->top].until <= position) b->top--;
    /* The shorter path may now join the longer one below its top. */
    if (node_precedes(top_of(b), top_of(a))) a = &walk->paths[1], b = &walk->paths[0];
    while (b->top && node_precedes(top_of(a), top_of(b))) b->top--;

    while (top_of(a) != top_of(b))
        if (!climb(walk->contig, node_precedes(top_of(a), top_of(b)) ? a : b, position))
            return false;
    return true;
}

/* Writes the first point, and each at which the TMRCA differs from the one before. */
static int follow_pair(struct walk *walk, struct batch *batch, uint32_t index)
{
    const struct chunk *chunk = walk->chunk;
    struct pair pair = batch->pairs[index];
    struct path *a = &walk->paths[0], *b = &walk->paths[1];
    a->top = b->top = 0;
    a->steps[0] = (struct step){&walk->contig->nodes[pair.a], INT64_MAX};
    b->steps[0] = (struct step){&walk->contig->nodes[pair.b], INT64_MAX};
    const struct genealogy_node *ancestor = NULL;
    for (size_t point = 0; point < chunk->point_count;) {
        int64_t position = chunk->points[point].position;
        if (!meet(walk, position)) {
            char *const *names = walk->genealogy->roster.names;
            return fail("%s has no common ancestor of %s and %s at %s:%" PRId64,
                        walk->genealogy->name, names[pair.a], names[pair.b], chunk->contig,
                        position + 1);
        }
        if (top_of(a) != ancestor)
            batch->mean[point * batch->count + index] = mean_encode(top_of(a)->time);
        ancestor = top_of(a);
        int64_t until = MIN(a->steps[a->top].until, b->steps[b->top].until);
        while (point < chunk->point_count && chunk->points[point].position < until) point++;
    }
    return 0;
}

static int follow_batch(const struct genealogy *genealogy, const struct chunk *chunk,
                        struct batch *batch)
{
    struct walk walk = {genealogy, genealogy_contig(genealogy, chunk->contig), chunk, {{0}}};
    int result = walk.contig ? 0 : -1;
    for (int i = 0; i < 2; i++) RESERVE(walk.paths[i].steps, walk.paths[i].capacity, 64);
    for (uint32_t i = 0; result == 0 && i < batch->count; i++)
        result = follow_pair(&walk, batch, i);
    for (int i = 0; i < 2; i++) free(walk.paths[i].steps);
    return result;
}

int truth_fill_batch(const struct genealogy *genealogy, const struct chunk *chunk,
                     struct batch *batch)
{
    size_t width = batch->count, cells = width * chunk->point_count;
    batch_reserve(batch, chunk->point_count);
    uint16_t *codes = batch->mean;
    if (cells) memset(codes, MEAN_NONE, cells * sizeof *codes);
    int result = follow_batch(genealogy, chunk, batch);
    for (size_t cell = width; cell < cells; cell++) {
        uint16_t before = codes[cell - width];
        codes[cell] = codes[cell] == MEAN_NONE ? before : codes[cell];
    }
    return result;
}
