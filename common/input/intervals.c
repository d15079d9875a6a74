#include "input/intervals.h"

#include <stdlib.h>

#include "base/order.h"

void intervals_free(struct intervals *set)
{
    free(set->items);
    *set = (struct intervals){0};
}

void intervals_add(struct intervals *set, struct interval interval)
{
    if (interval.start < interval.end) PUSH(set->items, set->count, set->capacity, interval);
}

static int by_start(const void *left, const void *right)
{
    const struct interval *a = left, *b = right;
    return COMPARE(a->start, b->start);
}

void intervals_tidy(struct intervals *set)
{
    if (!set->count) return;
    sort_if_needed(set->items, set->count, sizeof *set->items, by_start);
    uint32_t last = 0;
    for (uint32_t i = 1; i < set->count; i++) {
        if (set->items[i].start > set->items[last].end)
            set->items[++last] = set->items[i];
        else
            set->items[last].end = MAX(set->items[last].end, set->items[i].end);
    }
    set->count = last + 1;
}

uint32_t intervals_from(const struct intervals *set, int64_t position)
{
    uint32_t next = FIRST_FROM(set->items, set->count, position);
    return next - (next > 0 && set->items[next - 1].end > position);
}

bool intervals_hold(const struct intervals *set, int64_t position)
{
    uint32_t i = intervals_from(set, position);
    return i < set->count && set->items[i].start <= position;
}

int64_t intervals_bp(const struct intervals *set, struct interval where)
{
    return overlap_bp(set->items, set->count, where);
}

static void add_inside(struct intervals *to, const struct intervals *set, struct interval where)
{
    uint32_t i = intervals_from(set, where.start);
    for (; i < set->count && set->items[i].start < where.end; i++)
        intervals_add(to, interval_overlap(set->items[i], where));
}

static void add_outside(struct intervals *to, const struct intervals *set, struct interval where)
{
    uint32_t i = intervals_from(set, where.start);
    for (; i < set->count && set->items[i].start < where.end; i++) {
        intervals_add(to, (struct interval){where.start, set->items[i].start});
        where.start = set->items[i].end;
    }
    intervals_add(to, where);
}

struct intervals intervals_inside(const struct intervals *set, struct interval where)
{
    struct intervals parts = {0};
    add_inside(&parts, set, where);
    return parts;
}

struct intervals intervals_outside(const struct intervals *set, struct interval where)
{
    struct intervals parts = {0};
    add_outside(&parts, set, where);
    return parts;
}

void intervals_intersect(struct intervals *set, const struct intervals *other)
{
    struct intervals kept = {0};
    for (uint32_t i = 0; i < set->count; i++) add_inside(&kept, other, set->items[i]);
    intervals_free(set);
    *set = kept;
}

void intervals_subtract(struct intervals *set, const struct intervals *other)
{
    struct intervals kept = {0};
    for (uint32_t i = 0; i < set->count; i++) add_outside(&kept, other, set->items[i]);
    intervals_free(set);
    *set = kept;
}
