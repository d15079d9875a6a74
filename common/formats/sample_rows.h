/* A table with a row for each sample, of which one value is wanted. */
#ifndef COALPIPE_FORMATS_SAMPLE_ROWS_H
#define COALPIPE_FORMATS_SAMPLE_ROWS_H

#include "base/table.h"

struct sample_rows {
    struct table table;
    const struct names *samples;
    const char *headings; /* that the value's column may have, as for table_find */
    size_t sample, value; /* columns */
    bool headed, value_named;
    char *stranger; /* the first name that is no sample's */
};

/* The header, if there is one, becomes the current row. Close it even if opening fails. */
int sample_rows_open(struct sample_rows *rows, const char *path, const struct names *samples,
                     const char *headings);
void sample_rows_close(struct sample_rows *rows);

/* The current row's sample, or -1. */
int sample_rows_find(struct sample_rows *rows);

/* A table may list more samples than the data have, or fewer; both at once may be a misspelling.
 * `unlisted` is a sample that it lacks, or NULL, and `fate` says what becomes of those. */
void sample_rows_warn(const struct sample_rows *rows, const char *unlisted, const char *fate);

#endif
