#include "base/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <htslib/bgzf.h>

#include "base/memory.h"

enum { READ_SIZE = 1 << 16 };

void lines_free(struct lines *lines)
{
    free(lines->buffer);
    *lines = (struct lines){0};
}

void lines_discard(struct lines *lines)
{
    lines->start = lines->filled = 0;
}

ssize_t lines_read_bgzf(void *source, void *to, size_t size)
{
    errno = 0;
    ssize_t got = bgzf_read(source, to, size);
    if (got < 0) exit_if_out_of_memory();
    return got;
}

/* Keep what is unread, and append to it. Returns how many bytes came, or a negative number. */
static ssize_t read_more(struct lines *lines)
{
    lines->filled -= lines->start;
    if (lines->start) memmove(lines->buffer, lines->buffer + lines->start, lines->filled);
    lines->start = 0;
    size_t needed = lines->filled + READ_SIZE + 1;
    if (needed > lines->capacity) {
        lines->capacity = MIN(MAX(needed, 2 * lines->capacity), MOST_LINE_SIZE + READ_SIZE + 1);
        lines->buffer = xrealloc(lines->buffer, lines->capacity, 1);
    }
    ssize_t got = lines->read(lines->source, lines->buffer + lines->filled, READ_SIZE);
    if (got > 0) lines->filled += (size_t)got;
    return got;
}

enum line_result lines_next(struct lines *lines)
{
    char *end = NULL;
    for (size_t searched = 0;;) {
        size_t unread = lines->filled - lines->start;
        if (unread > searched)
            end = memchr(lines->buffer + lines->start + searched, '\n', unread - searched);
        if (end) break;
        if (unread > MOST_LINE_SIZE) return LINE_TOO_LONG;
        searched = unread;
        ssize_t got = read_more(lines);
        if (got < 0) return LINE_UNREADABLE;
        if (got == 0 && !unread) return LINE_NONE_LEFT;
        lines->unterminated = got == 0;
        if (got > 0) continue;
        end = lines->buffer + lines->filled++;
        break;
    }
    *end = 0;
    lines->line = lines->buffer + lines->start;
    lines->end = end;
    lines->start = (size_t)(end + 1 - lines->buffer);
    return LINE_READ;
}
