/* Positions on a contig, which count from 0, half-open intervals of them, and genetic maps. */
#ifndef COALPIPE_STREAM_POSITIONS_H
#define COALPIPE_STREAM_POSITIONS_H

#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

#define MOST_POSITION ((int64_t)1 << 40)
#define WHOLE_CONTIG ((struct interval){0, MOST_POSITION})

struct interval {
    int64_t start, end;
};

static inline struct interval interval_overlap(struct interval a, struct interval b)
{
    return (struct interval){MAX(a.start, b.start), MIN(a.end, b.end)};
}

/* How many positions of `where` lie in the `parts`, which ascend and do not overlap. */
int64_t overlap_bp(const struct interval *parts, uint32_t count, struct interval where);

/* A point of the genetic map, which is linear between knots and flat outside them. */
struct knot {
    int64_t position;
    double morgans;
};

double morgans_at(const struct knot *knots, uint32_t count, int64_t position);

/* The same for positions that do not descend from call to call. `next` starts at 0. */
struct map_cursor {
    const struct knot *knots;
    uint32_t count, next;
};
double morgans_ahead(struct map_cursor *cursor, int64_t position);

/* In an array of structs that start with an ascending int64_t position, the index of the first at
 * or after `position`; `count` if there is none. */
#define FIRST_FROM(array, count, position) first_from(array, count, sizeof *(array), position)
static inline uint32_t first_from(const void *array, uint32_t count, size_t size, int64_t position)
{
    uint32_t first = 0;
    for (; count; count /= 2) {
        const int64_t *middle = (const int64_t *)((const char *)array + (first + count / 2) * size);
        first += (count - count / 2) & -(uint32_t)(*middle < position);
    }
    return first;
}

#endif
