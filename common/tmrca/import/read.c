/* Tables like those of pairs-view, and arrays with its two tables of labels. */
#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "stats/gamma.h"
#include "tmrca/import/foreign.h"

enum column { CHROM, POS, HAP_A, HAP_B, TMRCA, SHAPE, LOWER, UPPER, COLUMNS };
static const char *const COLUMN_NAMES[COLUMNS] = {"chrom", "pos",   "hap_a", "hap_b",
                                                  "tmrca", "shape", "lower", "upper"};

struct sheet {
    struct foreign *foreign;
    struct table table;
    int at[COLUMNS]; /* or -1 */
    size_t width, rows;
    bool lacks_shapes;
};

/* Read the header, which must have the columns from `first` to `last`. */
static int open_sheet(struct sheet *sheet, const char *path, enum column first, enum column last)
{
    struct table *table = &sheet->table;
    if (table_open(table, path) < 0) return -1;
    table->strict_tabs = true;
    if (table_header(table, COLUMNS_NAMED(COLUMN_NAMES[first], COLUMN_NAMES[last])) < 0) return -1;
    sheet->width = table->count;
    for (enum column c = 0; c < COLUMNS; c++) {
        sheet->at[c] = table_find(table, COLUMN_NAMES[c]);
        if (sheet->at[c] < 0 && c >= first && c <= last)
            return table_fail(table, "the header has no column called %s", COLUMN_NAMES[c]);
    }
    return 0;
}

/* Call `add` for each row of the table, and close it. */
static int read_sheet(struct sheet *sheet, const char *path, enum column first, enum column last,
                      int (*add)(struct sheet *))
{
    struct table *table = &sheet->table;
    int got = open_sheet(sheet, path, first, last);
    for (sheet->rows = 0; got == 0 && (got = table_next(table)) > 0; sheet->rows++)
        got = table->count > sheet->width && table_expect_width(table, sheet->width) < 0
                  ? -1
                  : add(sheet);
    if (got == 0 && !sheet->rows) got = fail("%s has a header and no rows", table->name);
    table_close(table);
    return got;
}

static const char *cell(const struct sheet *sheet, enum column column)
{
    return (size_t)sheet->at[column] < sheet->table.count ? sheet->table.fields[sheet->at[column]]
                                                          : "";
}

/* NaN for no value. */
static int read_number(const struct sheet *sheet, enum column column, double *value)
{
    *value = NAN;
    if (table_is_missing(&sheet->table, (size_t)sheet->at[column])) return 0;
    return table_real(&sheet->table, (size_t)sheet->at[column], COLUMN_NAMES[column], value);
}

static int read_position(const struct sheet *sheet, int64_t *position)
{
    if (table_integer(&sheet->table, (size_t)sheet->at[POS], "pos", position) < 0) return -1;
    if (*position < 1 || *position > MOST_POSITION)
        return table_fail(&sheet->table, "pos is out of range: positions count from 1");
    --*position;
    return 0;
}

/* False, and counted, if the stream lacks either haplotype. */
static bool read_pair(const struct sheet *sheet, struct pair *pair)
{
    const struct roster *roster = sheet->foreign->roster;
    *pair = (struct pair){roster_haplotype(roster, cell(sheet, HAP_A)),
                          roster_haplotype(roster, cell(sheet, HAP_B))};
    bool known = pair->a != NO_INDEX && pair->b != NO_INDEX;
    sheet->foreign->strangers += !known;
    return known;
}

/* Either every TMRCA has a shape or an interval, or none has. */
static int read_shape(struct sheet *sheet, uint8_t *code)
{
    double shape, lower = NAN, upper = NAN;
    if (read_number(sheet, SHAPE, &shape) < 0) return -1;
    if (isnan(shape) &&
        (read_number(sheet, LOWER, &lower) < 0 || read_number(sheet, UPPER, &upper) < 0))
        return -1;
    if (shape <= 0 || lower < 0 || upper < lower || upper == 0)
        return table_fail(&sheet->table, "the shape or the interval is impossible");
    bool given = !isnan(shape) || !isnan(lower + upper);
    if (given) *code = isnan(shape) ? shape_from_interval(lower, upper) : shape_encode(shape);
    *(given ? &sheet->foreign->has_shapes : &sheet->lacks_shapes) = true;
    if (sheet->foreign->has_shapes && sheet->lacks_shapes)
        return table_fail(&sheet->table,
                          "some TMRCAs have an interval or a shape, and some do not");
    return 0;
}

static int add_tmrca(struct sheet *sheet)
{
    int64_t position;
    double time;
    struct pair pair;
    uint8_t shape = 0;
    if (sheet->table.count <= (size_t)MAX(sheet->at[HAP_A], sheet->at[HAP_B]))
        return table_fail(&sheet->table, "fewer columns than the header has");
    if (read_position(sheet, &position) < 0 || read_number(sheet, TMRCA, &time) < 0) return -1;
    if (!read_pair(sheet, &pair) || pair.a == pair.b) return 0;
    int mean = foreign_mean_code(sheet->foreign, time);
    if (mean < 0) return table_fail(&sheet->table, "a TMRCA must be above 0, or NA");
    if (mean != MEAN_NONE && read_shape(sheet, &shape) < 0) return -1;
    struct foreign_contig *contig = foreign_add_contig(sheet->foreign, cell(sheet, CHROM));
    struct series *series = foreign_series(contig, pair_index_add(&contig->pairs, pair));
    PUSH(series->entries, series->count, series->capacity,
         entry_make(position, (uint32_t)mean << 8 | shape));
    return 0;
}

int foreign_read_table(struct foreign *foreign, const char *path)
{
    struct sheet sheet = {.foreign = foreign};
    return read_sheet(&sheet, path, CHROM, TMRCA, add_tmrca) < 0 ? -1 : foreign_sort(foreign, path);
}

static int add_pair_label(struct sheet *sheet)
{
    struct foreign *foreign = sheet->foreign;
    struct pair pair;
    if (!read_pair(sheet, &pair) || sheet->rows >= foreign->array.rows) return 0;
    if (pair_index_find(&foreign->rows, pair) != NO_INDEX)
        return table_fail(&sheet->table, "this pair is listed twice");
    foreign->row_numbers[pair_index_add(&foreign->rows, pair)] = sheet->rows;
    return 0;
}

static int add_position_label(struct sheet *sheet)
{
    int64_t position;
    if (read_position(sheet, &position) < 0) return -1;
    if (sheet->rows >> VALUE_BITS)
        return table_fail(&sheet->table, "over %d positions: import a contig at a time",
                          1 << VALUE_BITS);
    struct series *series =
        foreign_series(foreign_add_contig(sheet->foreign, cell(sheet, CHROM)), 0);
    PUSH(series->entries, series->count, series->capacity,
         entry_make(position, (uint32_t)sheet->rows));
    return 0;
}

int foreign_read_array(struct foreign *foreign, const char *path, const char *pair_labels,
                       const char *position_labels)
{
    struct sheet pairs = {.foreign = foreign}, positions = {.foreign = foreign};
    const struct npy *array = &foreign->array;
    if (npy_open(&foreign->array, path) < 0) return -1;
    foreign->row_numbers = NEW(size_t, array->rows);
    if (read_sheet(&pairs, pair_labels, HAP_A, HAP_B, add_pair_label) < 0 ||
        read_sheet(&positions, position_labels, CHROM, POS, add_position_label) < 0)
        return -1;
    if (pairs.rows != array->rows || positions.rows != array->columns)
        return fail("%s is %zu by %zu, and its labels are for %zu pairs by %zu positions", path,
                    array->rows, array->columns, pairs.rows, positions.rows);
    return foreign_sort(foreign, position_labels);
}
