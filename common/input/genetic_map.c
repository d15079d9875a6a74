#include "input/genetic_map.h"

#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "base/table.h"
#include "input/map_layout.h"

/* No known genome is this cold: 0.05 cM/Mb. */
static const double LEAST_PLAUSIBLE_RATE = 5e-10;
static const double MOST_DISTANCE = 1e6;

static struct contig_map *add_contig(struct genetic_map *map, const char *contig)
{
    size_t known = map->contigs.list.count;
    size_t number = (size_t)contigs_add(&map->contigs, contig);
    if (number == known) {
        PUSH(map->maps, known, map->capacity, (struct contig_map){0});
        struct contig_map *added = &map->maps[number];
        PUSH(added->knots, added->count, added->capacity, (struct knot){0}); /* see extend */
    }
    return &map->maps[number];
}

/* Until the map is finished, knots are as the file has them. */
static int read_knot(const struct table *table, const struct map_layout *layout, struct knot *knot)
{
    if (table_integer(table, layout->position, "position", &knot->position) < 0) return -1;
    if (table_real(table, layout->distance, "genetic position", &knot->morgans) < 0) return -1;
    if (knot->position < 0 || knot->position >= MOST_POSITION)
        return table_fail(table, "position %lld is out of range", (long long)knot->position);
    if (knot->morgans < -MOST_DISTANCE || knot->morgans > MOST_DISTANCE)
        return table_fail(table, "genetic position %g is out of range", knot->morgans);
    return 0;
}

/* The table is at its first row of data. */
static int read_rows(struct genetic_map *map, struct table *table, const struct map_layout *layout)
{
    struct contig_map *current = NULL;
    const char *current_name = NULL;
    int got;
    do {
        if (map_layout_is_header(layout, table)) continue;
        struct knot knot;
        if (table->count != layout->columns)
            return table_fail(table, "%zu columns, where the first row has %zu", table->count,
                              layout->columns);
        if (read_knot(table, layout, &knot) < 0) return -1;
        const char *contig = map->nameless ? "" : table->fields[layout->contig];
        if (!current || strcmp(contig, current_name) != 0) {
            current = add_contig(map, contig);
            current_name = map->contigs.list.items[current - map->maps];
        }
        if (current->count == current->capacity)
            RESERVE(current->knots, current->capacity, (size_t)current->count + 1);
        current->knots[current->count++] = knot;
    } while ((got = table_next(table)) > 0);
    return got;
}

static int by_position(const void *left, const void *right)
{
    const struct knot *a = left, *b = right;
    if (a->position != b->position) return a->position < b->position ? -1 : 1;
    return COMPARE(a->morgans, b->morgans);
}

/* Sort the knots, make them 0-based, and keep the first at each position. */
static int put_in_order(const struct genetic_map *map, size_t number)
{
    struct contig_map *contig = &map->maps[number];
    struct knot *knots = contig->knots + 1;
    uint32_t count = contig->count - 1, kept = 0;
    sort_if_needed(knots, count, sizeof *knots, by_position);
    struct knot last = knots[0];
    for (uint32_t i = 0; i < count; i++) {
        struct knot knot = knots[i];
        if (knot.morgans < last.morgans)
            return fail("%s: the genetic position decreases from %g at %lld to %g at %s%s%lld: "
                        "remove the rows that are out of order",
                        map->name, last.morgans, (long long)last.position, knot.morgans,
                        map->contigs.list.items[number], map->nameless ? "" : ":",
                        (long long)knot.position);
        last = knot;
        knot.position = MAX(knot.position - 1, 0);
        if (!kept || knot.position > knots[kept - 1].position) knots[kept++] = knot;
    }
    contig->count = kept + 1;
    contig->covered = (struct interval){knots[0].position, knots[kept - 1].position + 1};
    return 0;
}

/* Turn distances into Morgans, and add the two outer knots. The first has had its place kept. */
static void extend(struct contig_map *map, double morgans_per_unit)
{
    if (map->count < 3) return;
    for (uint32_t i = 1; i < map->count; i++) map->knots[i].morgans *= morgans_per_unit;
    struct knot first = map->knots[1], last = map->knots[map->count - 1];
    double rate = (last.morgans - first.morgans) / (double)(last.position - first.position);
    map->knots[0] = (struct knot){0, first.morgans - rate * (double)first.position};
    last.morgans += rate * (double)(MOST_POSITION - last.position);
    PUSH(map->knots, map->count, map->capacity, (struct knot){MOST_POSITION, last.morgans});
    if (first.position == 0) memmove(map->knots, map->knots + 1, --map->count * sizeof first);
}

static int finish(struct genetic_map *map, enum map_unit unit)
{
    double length = 0, bp = 0;
    for (size_t i = 0; i < map->contigs.list.count; i++) {
        if (put_in_order(map, i) < 0) return -1;
        const struct contig_map *contig = &map->maps[i];
        length += contig->knots[contig->count - 1].morgans - contig->knots[1].morgans;
        bp += (double)(contig->covered.end - 1 - contig->covered.start);
    }
    if (length == 0)
        return fail("%s has no genetic distances: its genetic position never changes. Give a real "
                    "map, or a uniform rate",
                    map->name);
    if (unit == MAP_UNIT_GUESS && length / 100 / bp < LEAST_PLAUSIBLE_RATE) {
        report_warning("%s is read as Morgans, since in cM its mean rate would be %.2g cM/Mb",
                       map->name, length / bp * 1e6);
        unit = MAP_UNIT_MORGANS;
    }
    double morgans_per_unit = unit == MAP_UNIT_MORGANS ? 1 : 0.01;
    map->rate = length * morgans_per_unit / bp;
    for (size_t i = 0; i < map->contigs.list.count; i++) extend(&map->maps[i], morgans_per_unit);
    return 0;
}

int genetic_map_read(struct genetic_map *map, const char *path, enum map_unit unit)
{
    *map = (struct genetic_map){.name = xstrdup(path)};
    struct table table;
    struct map_layout layout = {0};
    int result = table_open(&table, path);
    table.most_lines = MOST_HELD_LINES;
    if (result == 0) result = map_layout_find(&layout, &table);
    map->layout = layout.name;
    map->nameless = layout.contig == NO_COLUMN;
    if (result == 0) result = read_rows(map, &table, &layout);
    table_close(&table);
    return result < 0 ? -1 : finish(map, unit == MAP_UNIT_GUESS ? layout.unit : unit);
}

void genetic_map_free(struct genetic_map *map)
{
    for (size_t i = 0; i < map->contigs.list.count; i++) free(map->maps[i].knots);
    names_free(&map->contigs);
    free(map->maps);
    free(map->name);
    *map = (struct genetic_map){0};
}

const struct contig_map *genetic_map_find(const struct genetic_map *map, const char *contig)
{
    int number = map->nameless ? 0 : contigs_find(&map->contigs, contig);
    return number < 0 || map->maps[number].count < 3 ? NULL : &map->maps[number];
}

double contig_map_morgans(const struct contig_map *map, int64_t position)
{
    return morgans_at(map->knots, map->count, position);
}
