#include "analysis/ages/row.h"

#include "base/number.h"

const char *const AGE_STATUS_NAMES[AGE_STATUSES] = {"ok",     "fixed",    "no_pairs", "monomorphic",
                                                    "masked", "filtered", "not_snp",  "absent"};
const char *const BASIS_NAMES[BASES] = {"unknown", "inferred", "low", "high", "overruled"};
// clang-format off
const char *const AGE_COLUMN_NAMES[AGE_COLUMNS] = {
    "chrom", "pos", "id", "ancestral", "derived", "count", "haplotypes",
    "age", "median", "lower", "upper", "t_concordant", "t_discordant",
    "concordant_kept", "concordant_rejected", "discordant_kept", "discordant_rejected",
    "polarity", "confidence", "status"};
// clang-format on

struct age_row age_row_blank(enum age_status status)
{
    return (struct age_row){.pos = -1,
                            .count = -1,
                            .haplotypes = -1,
                            .ages = {NAN, NAN, NAN, NAN},
                            .bounds = {{.time = NAN}, {.time = NAN}},
                            .confidence = NAN,
                            .status = status};
}

_Static_assert(sizeof((struct age_cells *)0)->numbers[0] > NUMBER_WIDTH, "room for a terminator");

static void set_whole(struct age_cells *cells, int column, int64_t value)
{
    *format_integer(cells->numbers[column], value) = '\0';
    cells->text[column] = value < 0 ? NULL : cells->numbers[column];
}

static void set_real(struct age_cells *cells, int column, double value)
{
    *format_real(cells->numbers[column], value) = '\0';
    cells->text[column] = isfinite(value) ? cells->numbers[column] : NULL;
}

void age_row_cells(const struct age_row *row, double unit, struct age_cells *cells)
{
    cells->text[COLUMN_CHROM] = row->chrom;
    set_whole(cells, COLUMN_POS, row->pos);
    cells->text[COLUMN_ID] = row->id;
    cells->text[COLUMN_ANCESTRAL] = row->ancestral;
    cells->text[COLUMN_DERIVED] = row->derived;
    set_whole(cells, COLUMN_COUNT, row->count);
    set_whole(cells, COLUMN_HAPLOTYPES, row->haplotypes);
    for (int i = 0; i < AGE_FIGURES; i++) set_real(cells, COLUMN_AGES + i, row->ages[i] * unit);
    for (int side = 0; side < SIDES; side++) {
        const struct bound *bound = &row->bounds[side];
        set_real(cells, COLUMN_BOUNDS + side, bound->time * unit);
        set_whole(cells, COLUMN_PAIRS + 2 * side, row->tallied ? (int64_t)bound->kept : -1);
        set_whole(cells, COLUMN_PAIRS + 2 * side + 1, row->tallied ? (int64_t)bound->rejected : -1);
    }
    cells->text[COLUMN_POLARITY] = BASIS_NAMES[row->basis];
    set_real(cells, COLUMN_CONFIDENCE, row->confidence);
    cells->text[COLUMN_STATUS] = AGE_STATUS_NAMES[row->status];
}

void age_table_header(struct output *out)
{
    for (int c = 0; c < AGE_COLUMNS; c++) output_text(out, AGE_COLUMN_NAMES[c]);
    output_text(out, "unit");
}

void age_table_row(struct output *out, const struct age_row *row, double unit)
{
    struct age_cells cells;
    age_row_cells(row, unit, &cells);
    for (int c = 0; c < AGE_COLUMNS; c++) output_text(out, cells.text[c] ? cells.text[c] : "NA");
    output_text(out, row->in_years || unit != 1 ? "years" : "generations");
}
