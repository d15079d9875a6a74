#include "stream/chunk.h"

#include <stdio.h>

#include "base/order.h"

void chunk_free(struct chunk *chunk)
{
    FREE_ALL(chunk->contig, chunk->knots, chunk->callable, chunk->sample_gaps, chunk->sites,
             chunk->points, chunk->variants, chunk->text, chunk->present, chunk->missing,
             chunk->carriers, chunk->dosages, chunk->rows, chunk->extra.data, chunk->summary.data);
    *chunk = (struct chunk){0};
}

void chunk_row_per_point(struct chunk *chunk)
{
    chunk->rows = xrealloc(chunk->rows, chunk->point_count, sizeof *chunk->rows);
    chunk->row_count = chunk->point_count;
    for (uint32_t p = 0; p < chunk->point_count; p++) chunk->rows[p] = p;
}

void report_chunk_progress(const struct chunk *chunk, uint64_t pairs_done)
{
    if (pairs_done >= chunk->pair_count) return;
    char label[64];
    snprintf(label, sizeof label, "%.20s:%lld", chunk->contig, (long long)chunk->core.start + 1);
    report_progress(label, (double)pairs_done / (double)chunk->pair_count);
}

static int by_position(const void *element, const void *position)
{
    return COMPARE(*(const int64_t *)element, *(const int64_t *)position);
}

uint32_t first_from(const void *array, uint32_t count, size_t size, int64_t position)
{
    return (uint32_t)lower_bound(&position, array, count, size, by_position);
}

double chunk_morgans(const struct chunk *chunk, int64_t position)
{
    uint32_t next = FIRST_FROM(chunk->knots, chunk->knot_count, position + 1);
    if (next == 0) return chunk->knots[0].morgans;
    const struct knot *left = &chunk->knots[next - 1], *right = left + 1;
    if (next == chunk->knot_count) return left->morgans;
    double share = (double)(position - left->position) / (double)(right->position - left->position);
    return left->morgans + share * (right->morgans - left->morgans);
}

int64_t chunk_callable_bp(const struct chunk *chunk, struct interval where)
{
    int64_t total = 0;
    uint32_t i = FIRST_FROM(chunk->callable, chunk->callable_count, where.start);
    for (i -= i > 0; i < chunk->callable_count && chunk->callable[i].start < where.end; i++) {
        const struct interval *part = &chunk->callable[i];
        total += MAX(0, MIN(part->end, where.end) - MAX(part->start, where.start));
    }
    return total;
}
