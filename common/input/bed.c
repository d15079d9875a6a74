#include "input/bed.h"

#include <stdlib.h>
#include <string.h>

#include "base/table.h"

struct intervals *bed_add_contig(struct bed *bed, const char *contig)
{
    size_t known = bed->contigs.list.count;
    size_t number = (size_t)contigs_add(&bed->contigs, contig);
    if (number == known) PUSH(bed->sets, known, bed->capacity, (struct intervals){0});
    return &bed->sets[number];
}

void bed_tidy(struct bed *bed)
{
    for (size_t i = 0; i < bed->contigs.list.count; i++) intervals_tidy(&bed->sets[i]);
}

static int read_row(struct bed *bed, const struct table *table, bool *headed)
{
    if (!strcmp(table->fields[0], "track") || !strcmp(table->fields[0], "browser")) return 0;
    if (!bed->sets && table_is_heading(table)) {
        *headed = true;
        return 0;
    }
    struct interval row;
    if (table_integer(table, 1, "start", &row.start) < 0) return -1;
    if (table_integer(table, 2, "end", &row.end) < 0) return -1;
    if (row.start < 0 || row.end < row.start || row.end > MOST_POSITION)
        return table_fail(table, "%lld to %lld is not an interval: BED has 0 <= start <= end",
                          (long long)row.start, (long long)row.end);
    intervals_add(bed_add_contig(bed, table->fields[0]), row);
    return 0;
}

int bed_read(struct bed *bed, const char *path)
{
    *bed = (struct bed){.name = xstrdup(path)};
    struct table table;
    bool headed = false;
    int got = table_open(&table, path);
    table.most_lines = MOST_HELD_LINES;
    while (got == 0 && (got = table_next(&table)) > 0) got = read_row(bed, &table, &headed);
    if (got == 0 && headed && !bed->sets)
        got = fail("%s has no BED rows: each needs a contig, a start and an end", path);
    table_close(&table);
    bed_tidy(bed);
    return got;
}

void bed_free(struct bed *bed)
{
    for (size_t i = 0; i < bed->contigs.list.count; i++) intervals_free(&bed->sets[i]);
    names_free(&bed->contigs);
    free(bed->sets);
    free(bed->name);
    *bed = (struct bed){0};
}

const struct intervals *bed_find(const struct bed *bed, const char *contig)
{
    int number = contigs_find(&bed->contigs, contig);
    return number < 0 ? NULL : &bed->sets[number];
}
