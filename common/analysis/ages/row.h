/* What is reported for one variant, and the table of such rows. */
#ifndef COALPIPE_ANALYSIS_AGES_ROW_H
#define COALPIPE_ANALYSIS_AGES_ROW_H

#include "analysis/ages/rule.h"
#include "base/output.h"

enum age_status {
    AGE_OK,
    AGE_FIXED,
    AGE_NO_PAIRS,
    AGE_MONOMORPHIC,
    AGE_MASKED,
    AGE_FILTERED,
    AGE_NOT_SNP,
    AGE_ABSENT,
    AGE_STATUSES
};
extern const char *const AGE_STATUS_NAMES[AGE_STATUSES];

/* What says which allele is derived, from the least sure to the most. The last is an inference
 * that went against the allele given. */
enum basis { BASIS_UNKNOWN, BASIS_INFERRED, BASIS_LOW, BASIS_HIGH, BASIS_OVERRULED, BASES };
extern const char *const BASIS_NAMES[BASES];

enum age_figure { AGE_MEAN, AGE_MEDIAN, AGE_LOWER, AGE_UPPER, AGE_FIGURES };

/* Borrows its text. NULL, NaN and, in whole numbers, -1 stand for no value. */
struct age_row {
    const char *chrom, *id, *ref, *ancestral, *derived;
    const char *padding; /* what follows each allele in the input's record */
    int64_t pos;         /* from 1 */
    int64_t count, haplotypes;
    double ages[AGE_FIGURES];
    struct bound bounds[SIDES];
    bool tallied;  /* the bounds' numbers of pairs mean something */
    bool in_years; /* as a table that was read had its times */
    enum basis basis;
    double confidence;
    enum age_status status;
};

struct age_row age_row_blank(enum age_status status);

/* The columns of the table, in order. */
enum age_column {
    COLUMN_CHROM,
    COLUMN_POS,
    COLUMN_ID,
    COLUMN_ANCESTRAL,
    COLUMN_DERIVED,
    COLUMN_COUNT,
    COLUMN_HAPLOTYPES,
    COLUMN_AGES,
    COLUMN_BOUNDS = COLUMN_AGES + AGE_FIGURES,
    COLUMN_PAIRS = COLUMN_BOUNDS + SIDES, /* kept, then rejected, for each side */
    COLUMN_POLARITY = COLUMN_PAIRS + 2 * SIDES,
    COLUMN_CONFIDENCE,
    COLUMN_STATUS,
    AGE_COLUMNS
};
extern const char *const AGE_COLUMN_NAMES[AGE_COLUMNS];

/* Every cell as text, with NULL for no value. */
struct age_cells {
    const char *text[AGE_COLUMNS];
    char numbers[AGE_COLUMNS][40];
};
/* Times are multiplied by `unit`. */
void age_row_cells(const struct age_row *row, double unit, struct age_cells *cells);

/* The columns, and then the unit of the times. Neither ends the line. */
void age_table_header(struct output *out);
void age_table_row(struct output *out, const struct age_row *row, double unit);

#endif
