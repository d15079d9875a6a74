#include "formats/genetic_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/order.h"
#include "base/table.h"
#include "formats/map_layout.h"
#include "formats/map_rates.h"
#include "formats/map_unit.h"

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

struct reading {
    struct genetic_map *map;
    struct table table;
    struct map_layout layout;
    struct contig_map *current;
    struct map_evidence evidence;
    double last_rate;
};

static int read_position(const struct table *table, size_t column, int64_t *position)
{
    if (table_integer(table, column, "position", position) < 0) return -1;
    if (*position >= 0 && *position < MOST_POSITION) return 0;
    return table_fail(table, "position %lld is out of range", (long long)*position);
}

static void add_knot(struct contig_map *contig, struct knot knot)
{
    PUSH(contig->knots, contig->count, contig->capacity, knot);
}

/* The first rows' rates, if any, tell the unit of their distances. */
static void compare_rate(struct reading *reading, struct knot knot)
{
    enum { ROWS_COMPARED = 2000 };
    const struct contig_map *contig = reading->current;
    struct knot last = contig->knots[contig->count - 1];
    double rate;
    if (reading->layout.rate == NO_COLUMN || reading->table.line > ROWS_COMPARED ||
        !parse_real(reading->table.fields[reading->layout.rate], &rate))
        return;
    if (contig->count > 1 && knot.position > last.position) {
        double megabases = (double)(knot.position - last.position) / 1e6;
        reading->evidence.cm_by_rates += megabases * (rate + reading->last_rate) / 2;
        reading->evidence.distance_by_rates += knot.morgans - last.morgans;
    }
    reading->last_rate = rate;
}

/* Until the map is finished, knots are as the file has them. */
static int read_point(struct reading *reading)
{
    const struct table *table = &reading->table;
    struct knot knot;
    if (read_position(table, reading->layout.position, &knot.position) < 0 ||
        table_real(table, reading->layout.distance, "genetic position", &knot.morgans) < 0)
        return -1;
    if (fabs(knot.morgans) > MOST_DISTANCE)
        return table_fail(table, "genetic position %g is out of range", knot.morgans);
    compare_rate(reading, knot);
    add_knot(reading->current, knot);
    return 0;
}

/* Two knots, as map_rates.h describes. */
static int read_interval(struct reading *reading)
{
    const struct table *table = &reading->table;
    const struct map_layout *layout = &reading->layout;
    struct knot start = {.morgans = NAN}, end = {.position = UNTIL_NEXT_ROW};
    if (read_position(table, layout->position, &start.position) < 0 ||
        (layout->end != NO_COLUMN && read_position(table, layout->end, &end.position) < 0) ||
        (!table_is_missing(table, layout->rate) &&
         table_real(table, layout->rate, "rate", &start.morgans) < 0))
        return -1;
    if (start.morgans < 0 || start.morgans > MOST_DISTANCE)
        return table_fail(table, "a rate of %g is out of range", start.morgans);
    if (layout->end != NO_COLUMN && end.position < start.position)
        return table_fail(table, "the interval ends before it starts");
    add_knot(reading->current, start);
    add_knot(reading->current, end);
    return 0;
}

static const char *contig_of(const struct reading *reading)
{
    if (reading->map->nameless) return "";
    char *name = reading->table.fields[reading->layout.contig];
    size_t length = strlen(name);
    if (length < 4 || strncmp(name, "b'", 2) != 0 || name[length - 1] != '\'') return name;
    name[length - 1] = 0; /* ReLERNN has printed Python's bytes, as b'2L' */
    return name + 2;
}

static int read_rows(struct reading *reading)
{
    struct genetic_map *map = reading->map;
    struct table *table = &reading->table;
    const struct map_layout *layout = &reading->layout;
    int got;
    while ((got = table_next(table)) > 0) {
        if (map_layout_is_header(layout, table)) continue;
        if (table->count > layout->columns || table->cells < layout->columns)
            return table_fail(table, "%zu columns, where the first row has %zu", table->count,
                              layout->columns);
        table->count = layout->columns;
        const char *contig = contig_of(reading);
        if (!reading->current ||
            strcmp(contig, map->contigs.list.items[reading->current - map->maps]) != 0)
            reading->current = add_contig(map, contig);
        if ((layout->distance == NO_COLUMN ? read_interval : read_point)(reading) < 0) return -1;
    }
    return got < 0 || reading->current ? got : fail("%s has no rows of a genetic map", table->name);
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
    if (!count) return 0;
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

/* Put the contigs in order, and measure them. */
static int measure(struct reading *reading)
{
    struct genetic_map *map = reading->map;
    struct map_evidence *evidence = &reading->evidence;
    for (size_t i = 0; i < map->contigs.list.count; i++) {
        if (reading->layout.distance == NO_COLUMN && add_up_rates(map, i) < 0) return -1;
        if (put_in_order(map, i) < 0) return -1;
        const struct contig_map *contig = &map->maps[i];
        if (contig->count < 3) continue;
        struct knot first = contig->knots[1], last = contig->knots[contig->count - 1];
        evidence->length += last.morgans - first.morgans;
        evidence->bp += (double)(last.position - first.position);
        evidence->length_from_origin += last.morgans;
        evidence->bp_from_origin += (double)last.position;
    }
    return 0;
}

static int read_file(struct reading *reading, struct genetic_map *map, const char *path)
{
    *map = (struct genetic_map){.name = xstrdup(path)};
    *reading = (struct reading){.map = map};
    int result = table_open(&reading->table, path);
    reading->table.most_lines = MOST_HELD_LINES;
    if (result == 0) result = map_layout_find(&reading->layout, &reading->table);
    map->layout = reading->layout.name;
    map->nameless = reading->layout.contig == NO_COLUMN;
    if (result == 0) result = read_rows(reading);
    table_close(&reading->table);
    return result < 0 ? -1 : measure(reading);
}

static void scale_map(const struct reading *reading, double factor)
{
    struct genetic_map *map = reading->map;
    map->rate = reading->evidence.length * factor / reading->evidence.bp;
    for (size_t i = 0; i < map->contigs.list.count; i++) extend(&map->maps[i], factor);
}

int genetic_map_read(struct genetic_map *map, const char *path, enum map_unit unit)
{
    struct reading reading;
    if (read_file(&reading, map, path) < 0) return -1;
    if (reading.evidence.length == 0)
        return fail("%s has no genetic distances: its genetic position never changes. Give a real "
                    "map, or a uniform rate",
                    map->name);
    const struct map_scale *scale = map_scale_of(path, &reading.layout, &reading.evidence, unit);
    if (!scale) return -1;
    map->unit = scale->name;
    scale_map(&reading, scale->morgans);
    return 0;
}

int mutation_map_read(struct genetic_map *map, const char *path, double *mu)
{
    const double most_absolute = 1e-3, most_ratio = 10;
    struct reading reading;
    if (read_file(&reading, map, path) < 0) return -1;
    if (reading.layout.distance != NO_COLUMN || reading.layout.rate_unit)
        return fail("%s is a genetic map: a mutation map has rows of a contig, a start, an end and "
                    "a rate",
                    path);
    if (reading.evidence.length == 0) return fail("%s has no rate above 0", path);
    double mean = reading.evidence.length / reading.evidence.bp;
    bool absolute = mean < most_absolute;
    if (absolute && *mu == 0) *mu = round_to_digits(mean, 6);
    double factor = absolute ? 1 / *mu : 1;
    if (fabs(log(mean * factor)) >= log(most_ratio))
        return fail("%s has a mean of %.3g, which is %s: give rates per bp per generation, or "
                    "factors around 1",
                    path, mean, absolute ? "far from --mu" : "neither a rate nor a factor");
    map->unit = absolute ? "rates per bp" : "factors of mu";
    scale_map(&reading, factor);
    return 0;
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
