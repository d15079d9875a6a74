#include "analysis/tree/requests.h"

#include "base/table.h"
#include "formats/regions.h"

static int add_typed(struct bed *requests, const char *text)
{
    struct bed parsed = {0};
    int result = regions_parse(&parsed, NULL, text, &(struct names){0});
    for (size_t c = 0; result == 0 && c < parsed.contigs.list.count; c++) {
        const struct intervals *set = &parsed.sets[c];
        if (set->count != 1 || set->items->end != set->items->start + 1)
            result = fail("a tree is at one position, CHROM:POS, not \"%s\"", text);
        else
            intervals_add(bed_add_contig(requests, parsed.contigs.list.items[c]), *set->items);
    }
    bed_free(&parsed);
    return result;
}

static int add_row(struct bed *requests, const struct table *table, size_t chrom, size_t pos)
{
    int64_t position;
    if (table->count == 1) return add_typed(requests, table->fields[0]);
    if (chrom >= table->count) return table_fail(table, "no chrom in column %zu", chrom + 1);
    if (table_integer(table, pos, "position", &position) < 0) return -1;
    if (position < 1 || position > MOST_POSITION) return table_fail(table, "position out of range");
    intervals_add(bed_add_contig(requests, table->fields[chrom]),
                  (struct interval){position - 1, position});
    return 0;
}

static int add_table(struct bed *requests, const char *path)
{
    struct table table;
    int got = table_open(&table, path), chrom = 0, pos = 1;
    table.strict_tabs = true;
    if (got == 0 && (got = table_seek_columns(&table, COLUMNS_NAMED(POSITION_HEADINGS))) > 0) {
        chrom = MAX(table_find(&table, CONTIG_HEADINGS), 0);
        pos = table_find(&table, POSITION_HEADINGS);
    }
    while (got >= 0 && (got = table_next(&table)) > 0)
        if (table_find(&table, POSITION_HEADINGS) != pos) /* joined tables repeat their header */
            got = add_row(requests, &table, (size_t)chrom, (size_t)pos);
    if (got == 0 && !requests->contigs.list.count) got = fail("%s lists no positions", table.name);
    table_close(&table);
    return got;
}

int requests_read(struct bed *requests, const struct strings *typed, const char *path)
{
    if (path && add_table(requests, path) < 0) return -1;
    for (size_t i = 0; i < typed->count; i++)
        if (add_typed(requests, typed->items[i]) < 0) return -1;
    bed_tidy(requests);
    return 0;
}

int64_t *requests_take(struct bed *requests, const struct chunk *chunk, size_t *count)
{
    int contig = contigs_find(&requests->contigs, chunk->contig);
    *count = 0;
    if (contig < 0) return NULL;
    struct intervals taken = intervals_inside(&requests->sets[contig], chunk->core);
    int64_t *positions = NEW(int64_t, (size_t)intervals_bp(&taken, chunk->core));
    for (uint32_t i = 0; i < taken.count; i++)
        for (int64_t at = taken.items[i].start; at < taken.items[i].end; at++)
            positions[(*count)++] = at;
    intervals_subtract(&requests->sets[contig], &taken);
    intervals_free(&taken);
    return positions;
}

int requests_expect_none(const struct bed *requests)
{
    for (size_t c = 0; c < requests->contigs.list.count; c++)
        if (requests->sets[c].count)
            return fail("the stream does not cover %s:%lld; pairs-view --header shows its span",
                        requests->contigs.list.items[c],
                        (long long)requests->sets[c].items->start + 1);
    return 0;
}
