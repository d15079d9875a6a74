#include "formats/map_rates.h"

#include <math.h>

#include "base/order.h"

struct rated_interval {
    struct knot start, end; /* `start.morgans` is the rate */
};

static int by_start(const void *left, const void *right)
{
    const struct rated_interval *a = left, *b = right;
    int order = COMPARE(a->start.position, b->start.position);
    return order ? order : COMPARE(a->end.position, b->end.position);
}

/* Keep the intervals that have a length and a rate, and return how many. */
static size_t keep_rated(struct rated_interval *rows, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct rated_interval row = rows[i];
        if (row.end.position == UNTIL_NEXT_ROW) { /* such rows count from 1 */
            row.end.position = MAX(rows[MIN(i + 1, count - 1)].start.position - 1, 0);
            row.start.position = MAX(row.start.position - 1, 0);
        }
        if (row.end.position > row.start.position && !isnan(row.start.morgans)) rows[kept++] = row;
    }
    return kept;
}

static double length_of(const struct rated_interval *row)
{
    return (double)(row->end.position - row->start.position);
}

static double mean_rate(const struct rated_interval *rows, size_t count)
{
    double sum = 0, bp = 0;
    for (size_t i = 0; i < count; i++) {
        sum += rows[i].start.morgans * length_of(&rows[i]);
        bp += length_of(&rows[i]);
    }
    return count ? sum / bp : 0;
}

int add_up_rates(struct genetic_map *map, size_t contig)
{
    struct contig_map *own = &map->maps[contig];
    struct rated_interval *rows = (struct rated_interval *)(own->knots + 1);
    size_t count = own->count / 2;
    sort_if_needed(rows, count, sizeof *rows, by_start);
    count = keep_rated(rows, count);
    double mean = mean_rate(rows, count), sum = 0;
    int64_t reached = count ? rows[0].start.position : 0;
    for (struct rated_interval *row = rows; row < rows + count; row++) {
        if (row->start.position < reached)
            return fail("%s: intervals overlap at %s%s%lld: give windows that do not overlap%s",
                        map->name, map->contigs.list.items[contig], map->nameless ? "" : ":",
                        (long long)row->start.position,
                        map->nameless ? ", of one contig or with a first column of contigs" : "");
        double within = row->start.morgans * length_of(row);
        sum += mean * (double)(row->start.position - reached);
        reached = row->end.position;
        row->start = (struct knot){row->start.position + 1, sum};
        row->end = (struct knot){MIN(reached + 1, MOST_POSITION - 1), sum += within};
    }
    own->count = 1 + 2 * (uint32_t)count;
    return 0;
}
