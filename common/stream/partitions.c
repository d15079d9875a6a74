#include "stream/partitions.h"

#include <stdlib.h>

#include "base/order.h"

void partitions_add(struct partitions *partitions, const struct header *header, const char *stream)
{
    struct held_part held = {.stream = stream};
    for (size_t at = 0; partition_record_next(&header->extra, &at, &held.record);)
        PUSH(partitions->parts, partitions->count, partitions->capacity, held);
}

static uint64_t partition_of(const struct held_part *held)
{
    return (uint64_t)held->record.part.partition << 32 | held->record.part.count;
}

static int by_partition_and_number(const void *first, const void *second)
{
    const struct held_part *a = first, *b = second;
    if (partition_of(a) != partition_of(b)) return partition_of(a) < partition_of(b) ? -1 : 1;
    uint32_t x = a->record.part.number, y = b->record.part.number;
    return COMPARE(x, y);
}

int partitions_settle(struct partitions *partitions)
{
    if (!partitions->count) return 0;
    struct held_part *parts = partitions->parts, known = parts[0];
    qsort(parts, partitions->count, sizeof *parts, by_partition_and_number);
    size_t kept = 0;
    for (const struct held_part *held = parts; held < parts + partitions->count; held++) {
        if (partition_of(held) == partition_of(&known) &&
            inputs_expect_same(&known.record.inputs, known.stream, &held->record.inputs,
                               held->stream) < 0)
            return -1;
        if (partition_of(held) != partition_of(&known) || held->record.inputs.variants)
            known = *held;
        if (!kept || by_partition_and_number(&parts[kept - 1], held)) parts[kept++] = *held;
    }
    partitions->count = kept;
    return 0;
}

int partitions_expect_whole(const struct partitions *partitions)
{
    for (size_t first = 0, end = 0; first < partitions->count; first = end) {
        const struct held_part *lead = &partitions->parts[first];
        uint32_t due = 1, count = lead->record.part.count;
        for (;
             end < partitions->count && partition_of(&partitions->parts[end]) == partition_of(lead);
             end++)
            due += partitions->parts[end].record.part.number == due;
        if (due <= count)
            return fail("region %u of %u is missing: the streams hold %zu of those that were "
                        "printed with the region of %s. Name them all, or give --allow-gaps",
                        due, count, end - first, lead->stream);
    }
    return 0;
}
