/* Where results go: standard output, or a file that appears under its name only once it is whole.
 * Names that end in .gz or .bgz are written as BGZF, and those in .zst as checksummed zstd.
 *
 * A write error is reported once and sticks: later writes do nothing, and output_flush and
 * output_close return -1. So writes need no check of their own. */
#ifndef COALPIPE_BASE_OUTPUT_H
#define COALPIPE_BASE_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

#include "base/bytes.h"
#include "base/report.h"

enum output_kind {
    OUTPUT_TEXT,
    OUTPUT_BINARY, /* refused on a terminal */
    OUTPUT_BGZF,   /* likewise, and compressed by the caller */
};

struct output;

/* `path` may be NULL or "-" for standard output. */
struct output *output_open(const char *path, enum output_kind kind);

void output_write(struct output *out, const void *bytes, size_t size);
/* In one system call, so that a pipe's reader is not woken only to spin on the pipe's lock. */
enum { MOST_PARTS = 8 };
void output_write_parts(struct output *out, const struct iovec *parts, size_t count);
void output_printf(struct output *out, const char *format, ...) PRINTF_LIKE(2);

/* Cells of a tab-separated row. In text, a tab, newline or other control character becomes a
 * space, and a cell with a double quote is quoted as in CSV, which is what pandas and R expect.
 * Reals are written by format_real. */
void output_text(struct output *out, const char *text);
void output_integer(struct output *out, int64_t value);
void output_real(struct output *out, double value);
void output_end_row(struct output *out);
/* A whole line of a format that is not a table: its quotes stay as they are. */
void output_line(struct output *out, const char *text);
/* Append a cell as output_text writes it, for rows that are formatted in advance. */
void append_cell(struct bytes *row, const char *text);

/* Hand what is buffered to the reader, unless it is being compressed. */
int output_flush(struct output *out);
/* Let zstd end its frame here, unless that is short. A reader can resume cheaply from there. */
void output_end_frame(struct output *out);
/* Does it go to a pipe or a socket, and so to another program? */
bool output_is_pipe(const struct output *out);
/* Such as /dev/null. */
bool output_is_device(const struct output *out);
/* -1 if a write has failed, else 0. */
int output_status(const struct output *out);

/* Finish and free `out`, which may be NULL; `result` is the job's, 0 or -1. After a failure a named
 * file is removed, and text already sent to standard output gets a last line that says it is
 * incomplete. Returns 0 if both the job and every write succeeded, else -1. */
int output_close(struct output *out, int result);

#endif
