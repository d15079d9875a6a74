#include "stream/positions.h"

/* `next` is the first knot after the position. */
static double interpolate(const struct knot *knots, uint32_t count, uint32_t next, int64_t position)
{
    if (next == 0) return knots[0].morgans;
    const struct knot *left = &knots[next - 1], *right = left + 1;
    if (next == count) return left->morgans;
    double share = (double)(position - left->position) / (double)(right->position - left->position);
    return left->morgans + share * (right->morgans - left->morgans);
}

double morgans_at(const struct knot *knots, uint32_t count, int64_t position)
{
    return interpolate(knots, count, FIRST_FROM(knots, count, position + 1), position);
}

double morgans_ahead(struct map_cursor *cursor, int64_t position)
{
    if (!cursor->next) cursor->next = FIRST_FROM(cursor->knots, cursor->count, position + 1);
    while (cursor->next < cursor->count && cursor->knots[cursor->next].position <= position)
        cursor->next++;
    return interpolate(cursor->knots, cursor->count, cursor->next, position);
}

int64_t overlap_bp(const struct interval *parts, uint32_t count, struct interval where)
{
    int64_t total = 0;
    uint32_t i = FIRST_FROM(parts, count, where.start);
    for (i -= i > 0; i < count && parts[i].start < where.end; i++) {
        struct interval both = interval_overlap(parts[i], where);
        total += MAX(0, both.end - both.start);
    }
    return total;
}
