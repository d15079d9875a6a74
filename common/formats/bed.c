#include "formats/bed.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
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

struct columns {
    size_t contig, start, end;
};

static const char *const HEADINGS[] = {
    CONTIG_HEADINGS "|seqnames|seqname|seqid|scaffold|genoName|V1",
    "start|chromStart|genoStart|begin|from|left|V2", "end|chromEnd|genoEnd|stop|to|right|V3", NULL};

static bool is_track_line(const struct table *table)
{
    return !strcasecmp(table->fields[0], "track") || !strcasecmp(table->fields[0], "browser");
}

/* A title or header of unknown words. One that starts like a contig is a row gone wrong. */
static bool is_caption(const struct table *table)
{
    const char *first = table->fields[0];
    if (!strncasecmp(first, "chr", 3) && first[3]) first += 3;
    return table_is_heading(table) && !strpbrk(first, "0123456789:") &&
           first[strspn(first, "IVXYZWMT")];
}

/* Rows such as "0 1 100 200" and "1 1 300 400", where numbered contigs follow the rows' numbers. */
static bool has_row_numbers(struct table *table)
{
    struct table_place place = table_place(table);
    int64_t values[4], last = -1, rows = 0;
    bool numbered = true;
    for (; numbered && table_peek(table) > 0; last = values[0], rows++) {
        for (size_t i = 0; i < COUNT_OF(values); i++)
            numbered &= i < table->count && parse_integer(table->fields[i], &values[i]);
        if (!numbered) break;
        numbered = values[0] > last && values[1] > 0 && values[1] < 100 && values[2] < values[3];
    }
    table_go_back(table, place);
    return numbered && (rows > 1 || last == 0);
}

static int find_columns(struct table *table, struct columns *at)
{
    *at = (struct columns){0, 1, 2};
    int got = table_seek_columns(table, HEADINGS);
    if (got > 0)
        *at = (struct columns){(size_t)table_find(table, HEADINGS[0]),
                               (size_t)table_find(table, HEADINGS[1]),
                               (size_t)table_find(table, HEADINGS[2])};
    if (got < 0 || at->contig || !has_row_numbers(table)) return got;
    return fail("%s seems to start with a column of row numbers: keep only the contig, the start "
                "and the end",
                table->name);
}

/* 1 if the row covers any sequence, else 0, or -1. */
static int read_row(struct bed *bed, const struct table *table, struct columns at)
{
    if (is_track_line(table) || (!bed->sets && is_caption(table))) return 0;
    struct interval row;
    if (table_integer(table, at.start, "start", &row.start) < 0) return -1;
    if (table_integer(table, at.end, "end", &row.end) < 0) return -1;
    if (at.contig >= table->count || !*table->fields[at.contig])
        return table_fail(table, "no contig");
    if (row.start < 0 || row.end < row.start || row.end > MOST_POSITION)
        return table_fail(table, "%lld to %lld is not an interval: BED has 0 <= start <= end",
                          (long long)row.start, (long long)row.end);
    intervals_add(bed_add_contig(bed, table->fields[at.contig]), row);
    return row.end > row.start;
}

int bed_read(struct bed *bed, const char *path)
{
    *bed = (struct bed){.name = xstrdup(path)};
    struct table table;
    struct columns at = {0};
    bool covers_any = false;
    int got = table_open(&table, path);
    table.most_lines = MOST_HELD_LINES;
    if (got == 0) got = find_columns(&table, &at);
    while (got >= 0 && (got = table_next(&table)) > 0)
        covers_any |= (got = read_row(bed, &table, at)) > 0;
    if (got == 0 && !covers_any)
        got = fail("%s has no intervals: each row needs a contig, a start from 0 and a greater "
                   "end. If nothing is to be masked, leave the file out",
                   path);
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
