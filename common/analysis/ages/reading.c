#include "analysis/ages/reading.h"

#include <string.h>
#include <strings.h>

#include "stream/chunk.h"

/* NULL for no value. */
static const char *cell(const struct age_table *ages, int column)
{
    int at = ages->columns[column];
    return at < 0 || table_is_missing(&ages->table, (size_t)at) ? NULL : ages->table.fields[at];
}

/* Each leaves *value alone where there is none. */
static int read_real(const struct age_table *ages, int column, double *value)
{
    const char *name = AGE_COLUMN_NAMES[column];
    if (!cell(ages, column)) return 0;
    if (table_real(&ages->table, (size_t)ages->columns[column], name, value) < 0) return -1;
    return *value < 0 ? table_fail(&ages->table, "%s is negative; write NA for none", name) : 0;
}

static int read_whole(const struct age_table *ages, int column, int64_t *value)
{
    const char *name = AGE_COLUMN_NAMES[column];
    if (!cell(ages, column)) return 0;
    if (table_integer(&ages->table, (size_t)ages->columns[column], name, value) < 0) return -1;
    return *value < 0 || *value > MOST_POSITION
               ? table_fail(&ages->table, "%s is out of range", name)
               : 0;
}

static int read_word(const struct age_table *ages, int column, const char *const *words, int count,
                     int *value)
{
    const char *text = cell(ages, column);
    if (!text) return 0;
    for (*value = 0; *value < count; ++*value)
        if (!strcasecmp(text, words[*value])) return 0;
    return table_fail(&ages->table, "unknown %s \"%.40s\"", AGE_COLUMN_NAMES[column], text);
}

static int read_numbers(const struct age_table *ages, struct age_row *row)
{
    if (read_whole(ages, COLUMN_POS, &row->pos) < 0 ||
        read_whole(ages, COLUMN_COUNT, &row->count) < 0 ||
        read_whole(ages, COLUMN_HAPLOTYPES, &row->haplotypes) < 0 ||
        read_real(ages, COLUMN_CONFIDENCE, &row->confidence) < 0)
        return -1;
    for (int i = 0; i < AGE_FIGURES; i++)
        if (read_real(ages, COLUMN_AGES + i, &row->ages[i]) < 0) return -1;
    for (int side = 0; side < SIDES; side++) {
        int64_t kept = 0, rejected = 0;
        if (read_real(ages, COLUMN_BOUNDS + side, &row->bounds[side].time) < 0 ||
            read_whole(ages, COLUMN_PAIRS + 2 * side, &kept) < 0 ||
            read_whole(ages, COLUMN_PAIRS + 2 * side + 1, &rejected) < 0)
            return -1;
        row->bounds[side].kept = (uint64_t)kept;
        row->bounds[side].rejected = (uint64_t)rejected;
        row->tallied |= cell(ages, COLUMN_PAIRS + 2 * side) != NULL;
    }
    return 0;
}

static int read_unit(struct age_table *ages)
{
    if (ages->unit_column < 0) return 0;
    const char *text = ages->table.fields[ages->unit_column];
    ages->row.in_years = !strcasecmp(text, "years");
    if (ages->row.in_years || !strcasecmp(text, "generations")) return 0;
    return table_fail(&ages->table, "the unit must be generations or years, not \"%.40s\"", text);
}

static int read_row(struct age_table *ages)
{
    if (ages->table.cells < ages->width)
        return table_fail(&ages->table, "%zu columns, where the header has %zu: is it cut short?",
                          ages->table.cells, ages->width);
    if (table_expect_width(&ages->table, ages->width) < 0 || read_unit(ages) < 0) return -1;
    struct age_row *row = &ages->row;
    row->chrom = cell(ages, COLUMN_CHROM);
    row->id = cell(ages, COLUMN_ID);
    row->ancestral = cell(ages, COLUMN_ANCESTRAL);
    row->derived = cell(ages, COLUMN_DERIVED);
    int status = AGE_NO_PAIRS, basis = BASIS_UNKNOWN;
    if (read_numbers(ages, row) < 0 ||
        read_word(ages, COLUMN_STATUS, AGE_STATUS_NAMES, AGE_STATUSES, &status) < 0 ||
        read_word(ages, COLUMN_POLARITY, BASIS_NAMES, BASES, &basis) < 0)
        return -1;
    row->status = (enum age_status)status;
    row->basis = (enum basis)basis;
    if ((!row->chrom || row->pos < 0) && status != AGE_ABSENT)
        return table_fail(&ages->table, "no contig or position");
    return 0;
}

int age_table_next(struct age_table *ages)
{
    for (;;) {
        ages->row = age_row_blank(AGE_ABSENT);
        int got = table_next(&ages->table);
        if (got <= 0) return got;
        if (read_row(ages) < 0) return -1;
        if (ages->row.status != AGE_ABSENT) return 0;
    }
}

int age_table_open(struct age_table *ages, const char *path)
{
    struct table *table = &ages->table;
    int got = table_open(table, path);
    table->strict_tabs = true;
    if (got < 0 || table_header(table, COLUMNS_NAMED("chrom", "pos")) < 0) return -1;
    ages->width = table->count;
    int *columns = ages->columns;
    for (int c = 0; c < AGE_COLUMNS; c++) columns[c] = table_find(table, AGE_COLUMN_NAMES[c]);
    ages->unit_column = table_find(table, "unit");
    bool has_bounds = columns[COLUMN_BOUNDS] >= 0 && columns[COLUMN_BOUNDS + 1] >= 0;
    if (columns[COLUMN_CHROM] < 0 || columns[COLUMN_POS] < 0 ||
        (columns[COLUMN_AGES] < 0 && !has_bounds))
        return table_fail(table, "the header must name chrom, pos, and either age or "
                                 "t_concordant and t_discordant");
    return age_table_next(ages);
}
