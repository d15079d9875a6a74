#include "stream/plans.h"

#include <stdlib.h>

#include "base/order.h"

void plans_add(struct plans *plans, const struct header *header, const char *stream)
{
    struct held_part held = {.stream = stream};
    for (size_t at = 0; plan_record_next(&header->extra, &at, &held.record);)
        PUSH(plans->parts, plans->count, plans->capacity, held);
}

static uint64_t plan_of(const struct held_part *held)
{
    return (uint64_t)held->record.part.plan << 32 | held->record.part.count;
}

static int by_plan_and_number(const void *first, const void *second)
{
    const struct held_part *a = first, *b = second;
    if (plan_of(a) != plan_of(b)) return plan_of(a) < plan_of(b) ? -1 : 1;
    uint32_t x = a->record.part.number, y = b->record.part.number;
    return COMPARE(x, y);
}

int plans_settle(struct plans *plans)
{
    if (!plans->count) return 0;
    struct held_part *parts = plans->parts, known = parts[0];
    qsort(parts, plans->count, sizeof *parts, by_plan_and_number);
    size_t kept = 0;
    for (const struct held_part *held = parts; held < parts + plans->count; held++) {
        if (plan_of(held) == plan_of(&known) &&
            inputs_expect_same(&known.record.inputs, known.stream, &held->record.inputs,
                               held->stream) < 0)
            return -1;
        if (plan_of(held) != plan_of(&known) || held->record.inputs.variants) known = *held;
        if (!kept || by_plan_and_number(&parts[kept - 1], held)) parts[kept++] = *held;
    }
    plans->count = kept;
    return 0;
}

int plans_expect_whole(const struct plans *plans)
{
    for (size_t first = 0, end = 0; first < plans->count; first = end) {
        const struct held_part *lead = &plans->parts[first];
        uint32_t due = 1, count = lead->record.part.count;
        for (; end < plans->count && plan_of(&plans->parts[end]) == plan_of(lead); end++)
            due += plans->parts[end].record.part.number == due;
        if (due <= count)
            return fail("region %u of %u is missing: the streams hold %zu of those that were "
                        "printed with the region of %s. Name them all, or give --allow-gaps",
                        due, count, end - first, lead->stream);
    }
    return 0;
}
