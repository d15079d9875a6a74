/* Text tables as people save them, read line by line: UTF-8 with any line ending, plain, gzip or
 * zstd. Blank lines, rows of empty fields and lines that start with # are skipped.
 *
 * The first rows, the preview, decide whether the file is separated by blanks, semicolons or
 * commas. A line that lacks the separator, such as a header that was typed in, is split at blanks.
 * Fields may be quoted. */
#ifndef COALPIPE_BASE_TABLE_H
#define COALPIPE_BASE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <htslib/bgzf.h>
#include <htslib/kstring.h>

#include "base/lines.h"
#include "base/names.h"
#include "base/report.h"

/* For maps and masks, which are held whole and counted in 32 bits. */
enum { MOST_HELD_LINES = 500000000 };

struct row_shape {
    size_t fields, filled, numbers;
};

struct table {
    /* Set these after opening, where the format needs them. */
    bool strict_tabs;   /* of the blanks, only tabs separate, and empty fields are kept */
    bool blanks_only;   /* commas and semicolons never separate, as in lists of variants' IDs */
    bool keep_comments; /* lines that start with # are rows too */
    int64_t most_lines; /* 0 for any number */

    char *name;
    int64_t line;  /* of the current row, from 1 */
    char **fields; /* valid until the next row */
    size_t count;
    struct row_shape usual; /* of the data, once a row has been read */

    BGZF *file; /* NULL if the lines come from a source */
    struct lines lines;
    char *unread;
    size_t cells, capacity; /* `cells` counts empty fields at the row's end too */
    char separator;
    struct names whole_names;
    kstring_t preview, copy; /* the first lines, each with its NUL; and the current one of them */
    size_t previewed;
    int64_t title_line;
    bool has_row_numbers;
};

/* `path` may be "-". Close the table even if opening fails. */
int table_open(struct table *table, const char *path);
void table_close(struct table *table);

/* A field that spells this name is not split, whatever separators or quotes it holds. */
void table_keep_whole(struct table *table, const char *name);

/* 1 for a row, 0 at the end, -1 on error. */
int table_next(struct table *table);

/* The same, but it ends with the preview, within which one can go back. */
int table_peek(struct table *table);

struct table_place {
    size_t previewed;
    int64_t line;
};

static inline struct table_place table_place(const struct table *table)
{
    return (struct table_place){table->previewed, table->line};
}

static inline void table_go_back(struct table *table, struct table_place place)
{
    table->previewed = place.previewed;
    table->line = place.line;
}

/* Make the header the current row, past any titles and without a leading #, and yield 1. From then
 * on, a column of row numbers that it does not name is left out. If there is no header, stay at the
 * start and yield 0. Call it before reading beyond the preview. */
typedef bool header_test(const struct table *table, const void *context);
int table_seek_header(struct table *table, header_test *is_header, const void *context);

/* The same for a header that has all these columns, each as table_find takes it. */
#define COLUMNS_NAMED(...) ((const char *const[]){__VA_ARGS__, NULL})
int table_seek_columns(struct table *table, const char *const *columns);

/* For a table that must have a header: 0 or -1. If no row has the columns, the first becomes the
 * current one, and the caller says what it lacks. */
int table_header(struct table *table, const char *const *columns);

/* An error unless the row is as wide as the header's `expected`, but for empty fields at its end.
 */
int table_expect_width(struct table *table, size_t expected);

/* The index of the current row's field with this name, in any case, or -1. Of several names, as in
 * "chrom|chr", the first that the row has counts. */
int table_find(const struct table *table, const char *names);
#define CONTIG_HEADINGS "chrom|chr|chromosome|contig"
#define POSITION_HEADINGS "pos|position|bp"

/* Has the current row no field that looks like a number? Headers have none. */
bool table_is_heading(const struct table *table);
/* Is it as wide as the data, with about as many numbers? */
bool table_is_like_data(const struct table *table);

/* Is it the first row, and unlike the data? An error in such a row says how to mark a title. */
static inline bool table_may_be_title(const struct table *table)
{
    return table->line && table->line == table->title_line;
}

/* Is the field absent, empty, ".", NA, N/A or NaN? */
bool table_is_missing(const struct table *table, size_t field);

/* Read a field of the current row; `what` names it in the error. */
int table_real(const struct table *table, size_t field, const char *what, double *value);
int table_integer(const struct table *table, size_t field, const char *what, int64_t *value);

/* Report "FILE, line N: message" and yield -1. */
#define table_fail(...) (table_report(__VA_ARGS__), -1)
void table_report(const struct table *table, const char *format, ...) PRINTF_LIKE(2);

#endif
