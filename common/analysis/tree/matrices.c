#include "analysis/tree/matrices.h"

#include <stdlib.h>

#include "analysis/tree/upgma.h"

#define MOST_CELLS ((size_t)1 << 30) /* of all the matrices of a chunk */

void matrices_free(struct matrices *matrices)
{
    free(matrices->names);
    free(matrices->points);
    free(matrices->codes);
    *matrices = (struct matrices){0};
}

static uint32_t nearest_point(const struct chunk *chunk, int64_t position)
{
    const struct point *points = chunk->points;
    uint32_t right = FIRST_FROM(points, chunk->point_count, position), left = right - 1;
    while (right < chunk->point_count && !point_is_listed(&points[right])) right++;
    while (left != NO_INDEX && !point_is_listed(&points[left])) left--;
    if (right == chunk->point_count) return left;
    if (left == NO_INDEX) return right;
    return position - points[left].position <= points[right].position - position ? left : right;
}

static int find_points(struct matrices *matrices, const struct chunk *chunk,
                       const int64_t *positions)
{
    matrices->points = NEW(uint32_t, matrices->count);
    for (size_t i = 0; i < matrices->count; i++)
        if ((matrices->points[i] = nearest_point(chunk, positions[i])) == NO_INDEX)
            return fail("the stream has no TMRCAs near %s:%lld", chunk->contig,
                        (long long)positions[i] + 1);
    return 0;
}

static int check_size(const struct matrices *matrices, uint64_t pairs)
{
    size_t cells = triangle_size(matrices->leaves);
    if (matrices->leaves < 2 || matrices->leaves > MOST_LEAVES)
        return fail("a tree takes 2 to %d haplotypes, not %u: choose samples with -s or -S",
                    MOST_LEAVES, matrices->leaves);
    if (pairs < cells)
        return fail("a tree needs all %zu pairs of its %u haplotypes, and the stream has %llu: let "
                    "vcf2pairs write all pairs, or choose samples with -s or -S",
                    cells, matrices->leaves, (unsigned long long)pairs);
    if (matrices->count > MOST_CELLS / cells)
        return fail("at most %zu trees of this size fit in one chunk: ask for fewer at a time",
                    MOST_CELLS / cells);
    return 0;
}

static int read_pairs(struct matrices *matrices, struct merge *merge, const uint32_t *leaf_of,
                      bool *seen)
{
    size_t cells = triangle_size(matrices->leaves);
    struct batch batch = {0};
    int got;
    while ((got = merge_batch(merge, &batch)) > 0)
        for (uint32_t lane = 0; lane < batch.count; lane++) {
            uint32_t a = leaf_of[batch.pairs[lane].a], b = leaf_of[batch.pairs[lane].b];
            if (a == NO_INDEX || b == NO_INDEX) continue;
            size_t cell = triangle_index(a, b);
            seen[cell] = true;
            for (size_t i = 0; i < matrices->count; i++) {
                size_t row = merge->chunk.rows[matrices->points[i]];
                matrices->codes[i * cells + cell] = batch.mean[row * batch.count + lane];
            }
        }
    batch_free(&batch);
    return got;
}

static int read_every_pair(struct matrices *matrices, struct merge *merge, const uint32_t *leaf_of)
{
    size_t cells = triangle_size(matrices->leaves);
    bool *seen = NEW(bool, cells);
    matrices->codes = NEW(uint16_t, matrices->count * cells);
    int result = read_pairs(matrices, merge, leaf_of, seen);
    for (uint32_t b = 1; result == 0 && b < matrices->leaves; b++)
        for (uint32_t a = 0; result == 0 && a < b; a++)
            if (!seen[triangle_index(a, b)])
                result = fail("a tree needs all pairs, and the stream lacks %s,%s",
                              matrices->names[a], matrices->names[b]);
    free(seen);
    return result;
}

int matrices_read(struct matrices *matrices, struct merge *merge, const struct roster *roster,
                  const bool *wanted, const int64_t *positions, size_t count)
{
    const struct chunk *chunk = &merge->chunk;
    size_t haplotypes = roster->count;
    uint32_t *leaf_of = NEW(uint32_t, haplotypes);
    *matrices = (struct matrices){.names = NEW(const char *, haplotypes), .count = count};
    for (size_t h = 0; h < haplotypes; h++) {
        leaf_of[h] = wanted[h] && chunk->present[h] ? matrices->leaves++ : NO_INDEX;
        if (leaf_of[h] != NO_INDEX) matrices->names[leaf_of[h]] = roster->names[h];
    }
    int result = find_points(matrices, chunk, positions);
    if (result == 0) result = check_size(matrices, chunk->pair_count);
    if (result == 0) result = read_every_pair(matrices, merge, leaf_of);
    free(leaf_of);
    return result;
}
