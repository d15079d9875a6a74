#include "stream/intervals.h"

#include <stdlib.h>
#include <string.h>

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

void intervals_extend(struct intervals *set, struct interval interval)
{
    struct interval *last = set->count ? &set->items[set->count - 1] : NULL;
    if (last && interval.start <= last->end)
        last->end = MAX(last->end, interval.end);
    else
        intervals_add(set, interval);
}

void intervals_drop_before(struct intervals *set, int64_t position)
{
    uint32_t passed = intervals_from(set, position);
    set->count -= passed;
    if (passed) memmove(set->items, set->items + passed, set->count * sizeof *set->items);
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

/* Each edge is its distance from the one before, seven bits to a byte. */
struct bytes intervals_pack(const struct intervals *set)
{
    enum { LONGEST = 6 };
    struct bytes packed = {.data = xrealloc(NULL, set->count, 2 * (size_t)LONGEST)};
    int64_t last = 0;
    for (size_t i = 0; i < 2 * (size_t)set->count; i++) {
        int64_t edge = i % 2 ? set->items[i / 2].end : set->items[i / 2].start, step = edge - last;
        for (; step >= 0x80; step >>= 7) packed.data[packed.size++] = (uint8_t)(step | 0x80);
        packed.data[packed.size++] = (uint8_t)step;
        last = edge;
    }
    packed.data = xrealloc(packed.data, packed.capacity = packed.size, 1);
    return packed;
}

static int64_t next_step(const struct bytes *packed, size_t *at)
{
    int64_t step = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = packed->data[(*at)++];
        step |= (int64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return step;
    }
}

struct intervals intervals_unpack(const struct bytes *packed, struct interval where)
{
    struct intervals set = {0};
    struct interval last = {0};
    for (size_t at = 0; at < packed->size && last.end < where.end;) {
        last.start = last.end + next_step(packed, &at);
        last.end = last.start + next_step(packed, &at);
        intervals_add(&set, interval_overlap(last, where));
    }
    return set;
}
