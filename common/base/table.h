/* Text tables as people save them, read line by line: UTF-8 with any line ending, plain, gzip or
 * (if named .zst) zstd. Blank lines, rows of empty fields and lines that start with # are skipped.
 * Fields are separated by blanks, or else by semicolons or commas, and may be quoted. */
#ifndef COALPIPE_BASE_TABLE_H
#define COALPIPE_BASE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <htslib/bgzf.h>

#include "base/lines.h"
#include "base/report.h"

/* For maps and masks, which are held whole and counted in 32 bits. */
enum { MOST_HELD_LINES = 500000000 };

struct table {
    /* Set these after opening, where the format needs them. */
    bool strict_tabs;   /* a line with tabs is split at tabs alone, and keeps its empty fields */
    bool blanks_only;   /* commas and semicolons never separate, as in lists of variants' IDs */
    bool keep_comments; /* for a header line that starts with # */
    int64_t most_lines; /* 0 for any number */

    char *name;
    int64_t line;  /* of the current row, from 1 */
    char **fields; /* valid until the next row */
    size_t count;

    BGZF *file; /* NULL for zstd */
    struct lines lines;
    char *unread;
    size_t capacity;
};

/* `path` may be "-". Close the table even if opening fails. */
int table_open(struct table *table, const char *path);
void table_close(struct table *table);

/* 1 for a row, 0 at the end, -1 on error. */
int table_next(struct table *table);

/* Read the next row as a header: 0 or -1. An empty file is an error. */
int table_header(struct table *table);
/* An error unless the current row has as many fields as the header's `expected`. */
int table_expect_width(const struct table *table, size_t expected);

/* The index of the current row's field called `name`, in any case, or -1. For header rows. */
int table_find(const struct table *table, const char *name);
/* The same for the first of several names that the row has. */
#define TABLE_FIND_ANY(table, ...) table_find_first(table, (const char *[]){__VA_ARGS__, NULL})
int table_find_first(const struct table *table, const char *const *names);

/* Has the current row no field that looks like a number? Titles and headers have none. */
bool table_is_heading(const struct table *table);

/* Is the field absent, empty, ".", NA or NaN? */
bool table_is_missing(const struct table *table, size_t field);

/* Read a field of the current row; `what` names it in the error. */
int table_real(const struct table *table, size_t field, const char *what, double *value);
int table_integer(const struct table *table, size_t field, const char *what, int64_t *value);

/* Report "FILE, line N: message" and yield -1. */
#define table_fail(...) (table_report(__VA_ARGS__), -1)
void table_report(const struct table *table, const char *format, ...) PRINTF_LIKE(2);

#endif
