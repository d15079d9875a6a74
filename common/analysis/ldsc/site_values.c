#include "analysis/ldsc/site_values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "analysis/ldsc/site_index.h"
#include "base/table.h"

/* Positions on different builds coincide by chance for about 1% of SNPs, or fewer. */
#define LEAST_OVERLAP 0.05
#define MOST_CONFLICTS 0.01

/* Fields of the current table, or -1. For a table of sites, `start` and `end` are both pos. */
struct layout {
    int chromosome, start, end, ancestral, derived, count, polarity, unit;
    int *values;
    size_t width;
};

struct tally {
    size_t rows, matched, elsewhere, other_alleles, singletons, doubtful;
    size_t values, conflicts;
};

struct reading {
    const struct sites *sites;
    struct site_index index;
    struct site_column *columns;
    size_t count;
    struct value_filters filters;
    bool *found;   /* for each column: a table has it */
    double *row;   /* the current row's values */
    char *foreign; /* a contig that the panel lacks */
    char *unit;    /* of the first row that has one */
    struct layout layout;
    struct tally tally;
};

static int check_filters(const struct reading *reading, const struct table *table)
{
    const struct layout *layout = &reading->layout;
    if (layout->start != layout->end) return 0;
    if (reading->filters.no_singletons && layout->count < 0)
        return table_fail(table, "--no-singletons needs a column called count");
    if (reading->filters.confident_ancestral && layout->polarity < 0)
        return table_fail(table, "--confident-ancestral needs a column called polarity");
    return 0;
}

static int read_header(struct reading *reading, struct table *table)
{
    struct layout *layout = &reading->layout;
    table->strict_tabs = true;
    if (table_header(table, COLUMNS_NAMED(CONTIG_HEADINGS, POSITION_HEADINGS "|start")) < 0)
        return -1;
    layout->width = table->count;
    layout->chromosome = table_find(table, CONTIG_HEADINGS);
    layout->unit = table_find(table, "unit");
    layout->start = layout->end = table_find(table, POSITION_HEADINGS);
    if (layout->start < 0) {
        layout->start = table_find(table, "start");
        layout->end = table_find(table, "end");
    }
    if (layout->chromosome < 0 || layout->start < 0 || layout->end < 0)
        return table_fail(table, "the header must name chrom, and pos or else start and end");
    layout->ancestral = table_find(table, "ancestral|ref");
    layout->derived = table_find(table, "derived|alt");
    layout->count = table_find(table, "count");
    layout->polarity = table_find(table, "polarity");
    bool useful = false;
    for (size_t c = 0; c < reading->count; c++) {
        layout->values[c] = table_find(table, reading->columns[c].source);
        if (layout->values[c] >= 0) useful = reading->found[c] = true;
    }
    if (!useful) return table_fail(table, "no column is called %s", reading->columns[0].source);
    return check_filters(reading, table);
}

static bool same_allele(char a, char b)
{
    return a == b || a == ALLELE_UNKNOWN || b == ALLELE_UNKNOWN;
}

static bool has_alleles(const struct annot_site *site, char a, char b)
{
    return (same_allele(site->a1, a) && same_allele(site->a2, b)) ||
           (same_allele(site->a1, b) && same_allele(site->a2, a));
}

static char complement(char allele)
{
    static const char bases[] = "ACGT";
    const char *base = strchr(bases, allele);
    if (!base) return allele;
    return bases[3 - (base - bases)];
}

static char allele_in(const struct table *table, int field)
{
    if (field < 0) return ALLELE_UNKNOWN;
    return allele_code(table->fields[field]);
}

/* On either strand. */
static bool alleles_agree(const struct annot_site *site, const struct table *table,
                          const struct layout *layout)
{
    char a = allele_in(table, layout->ancestral), b = allele_in(table, layout->derived);
    return has_alleles(site, a, b) ||
           (a != ALLELE_UNKNOWN && has_alleles(site, complement(a), complement(b)));
}

/* Fill `row`, with NAN throughout if a filter rejects it. */
static int read_values(struct reading *reading, const struct table *table)
{
    const struct layout *layout = &reading->layout;
    bool singleton = false, doubtful = false;
    if (reading->filters.no_singletons && layout->count >= 0 &&
        !table_is_missing(table, (size_t)layout->count)) {
        double count;
        if (table_real(table, (size_t)layout->count, "count", &count) < 0) return -1;
        singleton = count == 1;
    }
    if (reading->filters.confident_ancestral && layout->polarity >= 0 && !singleton)
        doubtful = strcasecmp(table->fields[layout->polarity], "high") != 0;
    reading->tally.singletons += singleton;
    reading->tally.doubtful += doubtful;
    for (size_t c = 0; c < reading->count; c++) {
        size_t field = (size_t)layout->values[c];
        reading->row[c] = NAN;
        if (singleton || doubtful || layout->values[c] < 0 || table_is_missing(table, field))
            continue;
        if (table_real(table, field, reading->columns[c].source, &reading->row[c]) < 0) return -1;
    }
    return 0;
}

static void assign(struct reading *reading, size_t site)
{
    for (size_t c = 0; c < reading->count; c++) {
        double *value = &reading->columns[c].values[site];
        if (isnan(reading->row[c])) continue;
        if (isnan(*value)) *value = reading->row[c];
        reading->tally.values++;
        reading->tally.conflicts += *value != reading->row[c];
    }
}

static int match_row(struct reading *reading, const struct table *table, int contig, int64_t start,
                     int64_t end)
{
    const struct site_place *place = site_index_seek(&reading->index, contig, start);
    const struct site_place *last = reading->index.places + reading->index.count;
    bool placed = false, matched = false;
    for (; place < last && place->contig == contig && place->position <= end; place++) {
        placed = true;
        if (!alleles_agree(&reading->sites->items[place->site], table, &reading->layout)) continue;
        if (!matched && read_values(reading, table) < 0) return -1;
        matched = true;
        assign(reading, place->site);
    }
    reading->tally.matched += matched;
    reading->tally.other_alleles += placed && !matched;
    return 0;
}

/* Years on one chromosome would outrank generations on another. */
static int check_unit(struct reading *reading, const struct table *table)
{
    if (reading->layout.unit < 0) return 0;
    const char *unit = table->fields[reading->layout.unit];
    if (!reading->unit) reading->unit = xstrdup(unit);
    if (!strcasecmp(unit, reading->unit)) return 0;
    return table_fail(table, "times in %.20s, after some in %.20s: give all in one unit", unit,
                      reading->unit);
}

static int read_row(struct reading *reading, struct table *table)
{
    const struct layout *layout = &reading->layout;
    if (table_expect_width(table, layout->width) < 0) return -1;
    const char *chromosome = table->fields[layout->chromosome];
    if (!strcasecmp(chromosome, "chrom")) return 0; /* the header again, in joined tables */
    if (table_is_missing(table, (size_t)layout->start)) return 0; /* an ID absent from the data */
    int64_t start, end;
    if (check_unit(reading, table) < 0 ||
        table_integer(table, (size_t)layout->start, "position", &start) < 0 ||
        table_integer(table, (size_t)layout->end, "position", &end) < 0)
        return -1;
    reading->tally.rows++;
    int contig = site_index_contig(&reading->index, chromosome);
    if (contig >= 0) return match_row(reading, table, contig, start, end);
    if (!reading->tally.elsewhere++) reading->foreign = xstrdup(chromosome);
    return 0;
}

static int read_table(struct reading *reading, const char *path)
{
    struct table table;
    int got = table_open(&table, path) < 0 ? -1 : read_header(reading, &table);
    while (got >= 0 && (got = table_next(&table)) > 0) got = read_row(reading, &table);
    table_close(&table);
    return got;
}

static int judge_overlap(const struct reading *reading)
{
    const struct tally *tally = &reading->tally;
    const struct sites *sites = reading->sites;
    if (!tally->rows) return fail("the tables have no rows");
    if (tally->elsewhere == tally->rows)
        return fail("the tables and the panel share no contig: they have names such as %s and %s",
                    reading->foreign, sites->chromosomes.list.items[0]);
    size_t near = tally->rows - tally->elsewhere;
    report_note("%zu of %zu rows match the panel's %zu SNPs; skipped %zu on other contigs, %zu at "
                "other positions and %zu with other alleles",
                tally->matched, tally->rows, sites->count, tally->elsewhere,
                near - tally->matched - tally->other_alleles, tally->other_alleles);
    if (reading->filters.no_singletons || reading->filters.confident_ancestral)
        report_note("left out %zu singletons and %zu sites without a confident ancestral allele",
                    tally->singletons, tally->doubtful);
    if ((double)tally->matched < LEAST_OVERLAP * (double)MIN(near, sites->count))
        return fail("almost no row matches a SNP: are the tables and the panel on the same build?");
    if ((double)tally->conflicts > MOST_CONFLICTS * (double)tally->values)
        return fail("%zu values differ from an earlier one for the same SNP: pool populations with "
                    "datevar-pool, and use windows that do not overlap",
                    tally->conflicts);
    if (tally->conflicts)
        report_note("skipped %zu values for SNPs that already had one", tally->conflicts);
    return 0;
}

int site_values_read(struct site_column *columns, size_t count, const struct sites *sites,
                     const char *const *paths, size_t path_count, struct value_filters filters)
{
    struct reading reading = {.sites = sites,
                              .columns = columns,
                              .count = count,
                              .filters = filters,
                              .found = NEW(bool, count),
                              .row = NEW(double, count),
                              .layout.values = NEW(int, count)};
    site_index_init(&reading.index, sites);
    for (size_t c = 0; c < count; c++) {
        columns[c].values = NEW(double, sites->count);
        for (size_t i = 0; i < sites->count; i++) columns[c].values[i] = NAN;
    }
    int result = 0;
    for (size_t i = 0; result == 0 && i < path_count; i++) result = read_table(&reading, paths[i]);
    for (size_t c = 0; result == 0 && c < count; c++)
        if (!reading.found[c]) result = fail("no table has a column called %s", columns[c].source);
    if (result == 0) result = judge_overlap(&reading);
    site_index_free(&reading.index);
    free(reading.found);
    free(reading.row);
    free(reading.foreign);
    free(reading.unit);
    free(reading.layout.values);
    return result;
}
