/* The lines of a text file, plain or gzip, cut from large blocks: htslib's own line reader looks at
 * one byte at a time. */
#ifndef COALPIPE_BASE_LINES_H
#define COALPIPE_BASE_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { MOST_LINE_SIZE = 1 << 28 };

/* Zero it, then set `read` and `source`. */
struct lines {
    ssize_t (*read)(void *source, void *to, size_t size); /* 0 at the end; negative on error */
    void *source;

    char *line, *end;  /* the current one; a NUL stands at `end`, in place of the newline */
    bool unterminated; /* the file ends in it, with no newline */

    char *buffer;
    size_t start, filled, capacity;
};

enum line_result { LINE_READ, LINE_NONE_LEFT, LINE_UNREADABLE, LINE_TOO_LONG };

/* Reports nothing. */
enum line_result lines_next(struct lines *lines);

/* Forget what has been read ahead, as after seeking in the source. */
void lines_discard(struct lines *lines);
void lines_free(struct lines *lines);

/* For a source that is a BGZF handle. */
ssize_t lines_read_bgzf(void *source, void *to, size_t size);

#endif
