/* Reading a table of ages: datevar's, or another program's with some of the same columns. */
#ifndef COALPIPE_ANALYSIS_AGES_READING_H
#define COALPIPE_ANALYSIS_AGES_READING_H

#include "analysis/ages/row.h"
#include "base/table.h"

struct age_table {
    struct table table;
    int columns[AGE_COLUMNS]; /* where each is, or -1 */
    int unit_column;          /* or -1 */
    size_t width;
    struct age_row row; /* borrows the table's line; no chrom at the end */
};

/* Reads the header and the first row. Close the table even if opening fails. */
int age_table_open(struct age_table *ages, const char *path);
/* Returns 0, or -1 after reporting. */
int age_table_next(struct age_table *ages);

#endif
