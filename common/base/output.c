#include "base/output.h"
#include "base/suffix.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <htslib/bgzf.h>
#include <zstd.h>

#include "base/exit_handler.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/overwrite.h"
#include "base/pipe.h"
#include "base/staged_file.h"

enum { BUFFER_SIZE = 1 << 17, ZSTD_LEVEL = 1, SHORT_FRAME = 1 << 16 };

struct output {
    int fd;
    char *name;
    struct staged_file *file;
    struct pipe_pages pages;
    BGZF *bgzf;
    ZSTD_CCtx *zstd;
    enum output_kind kind;
    bool failed, sent, in_row;
    bool redirected; /* text on standard output, which is a file: so a write never waits */
    size_t used, in_frame;
    char buffer[BUFFER_SIZE];
};

static atomic_bool table_under_way; /* in a redirected output */

static void mark_unfinished(void)
{
    static const char line[] = "\nINCOMPLETE: the program that wrote this was stopped\n";
    if (atomic_exchange(&table_under_way, false))
        (void)!write(STDOUT_FILENO, line, sizeof line - 1);
}

static void watch_if_redirected(struct output *out)
{
    static struct exit_handler marking = {.run = mark_unfinished};
    struct stat file;
    out->redirected = fstat(out->fd, &file) == 0 && S_ISREG(file.st_mode);
    if (out->redirected) exit_handler_add(&marking);
}

static void write_failed(struct output *out, const char *why)
{
    if (!out->failed) report_error("cannot write %s: %s", out->name, why);
    out->failed = true;
}

/* Uses up `parts`. */
static void send_raw(struct output *out, struct iovec *parts, size_t count)
{
    while (count && !out->failed) {
        ssize_t written = pipe_writev(&out->pages, out->fd, parts, count);
        if (written < 0 && errno != EINTR) write_failed(out, strerror(errno));
        size_t left = (size_t)MAX(written, 0);
        for (; count && left >= parts->iov_len; count--) left -= parts++->iov_len;
        if (count) *parts = (struct iovec){(char *)parts->iov_base + left, parts->iov_len - left};
    }
}

static void send_zstd(struct output *out, const void *bytes, size_t size, ZSTD_EndDirective mode)
{
    char packed[BUFFER_SIZE];
    ZSTD_inBuffer from = {bytes, size, 0};
    out->in_frame = mode == ZSTD_e_end ? 0 : out->in_frame + size;
    for (bool more = true; more && !out->failed;) {
        ZSTD_outBuffer to = {packed, sizeof packed, 0};
        size_t left = ZSTD_compressStream2(out->zstd, &to, &from, mode);
        if (ZSTD_isError(left)) write_failed(out, ZSTD_getErrorName(left));
        send_raw(out, &(struct iovec){packed, to.pos}, to.pos > 0);
        more = mode == ZSTD_e_end ? left > 0 : from.pos < from.size;
    }
}

/* Send what is buffered, and then the parts. */
static void send_parts(struct output *out, const struct iovec *parts, size_t count)
{
    struct iovec all[1 + MOST_PARTS];
    size_t filled = 0;
    if (out->used) all[filled++] = (struct iovec){out->buffer, out->used};
    for (size_t i = 0; i < count; i++)
        if (parts[i].iov_len) all[filled++] = parts[i];
    out->used = 0;
    out->sent |= filled > 0;
    if (filled && out->redirected) table_under_way = true;
    if (!out->zstd && !out->bgzf) send_raw(out, all, filled);
    for (const struct iovec *part = all; part < all + filled && !out->failed; part++) {
        if (out->zstd) send_zstd(out, part->iov_base, part->iov_len, ZSTD_e_continue);
        if (out->bgzf && bgzf_write(out->bgzf, part->iov_base, part->iov_len) < 0)
            write_failed(out, strerror(errno));
    }
}

static int open_named(struct output *out, const char *path)
{
    enum compression compression = compression_of(path);
    out->fd = -1;
    if (compression == OTHERWISE_COMPRESSED)
        return fail("cannot write %s in the format that its name implies: use .gz or .zst", path);
    if (compression == BGZF_COMPRESSED && out->kind == OUTPUT_BGZF) compression = UNCOMPRESSED;
    if ((out->fd = staged_file_open(&out->file, path)) < 0) return -1;
    if (compression == BGZF_COMPRESSED && !(out->bgzf = bgzf_dopen(dup(out->fd), "w2")))
        return fail("cannot write %s: %m", path);
    if (compression == ZSTD_COMPRESSED) {
        if (!(out->zstd = ZSTD_createCCtx())) return fail("out of memory");
        ZSTD_CCtx_setParameter(out->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
        ZSTD_CCtx_setParameter(out->zstd, ZSTD_c_checksumFlag, 1);
    }
    return 0;
}

struct output *output_open(const char *path, enum output_kind kind)
{
    bool named = path && strcmp(path, "-") != 0;
    if (declare_output(path) < 0) return NULL;
    struct output *out = NEW(struct output, 1);
    out->fd = STDOUT_FILENO;
    out->name = xstrdup(named ? path : "standard output");
    out->kind = kind;
    if (!named && kind == OUTPUT_TEXT) watch_if_redirected(out);
    int result = named ? open_named(out, path) : 0;
    if (result == 0 && kind != OUTPUT_TEXT && isatty(out->fd))
        result = fail("will not write binary data to a terminal: pipe it on, or use -o FILE");
    if (result < 0) {
        output_close(out, -1);
        return NULL;
    }
    pipe_widen(out->fd);
    return out;
}

int output_status(const struct output *out)
{
    return out->failed ? -1 : 0;
}

int output_flush(struct output *out)
{
    send_parts(out, NULL, 0);
    return output_status(out);
}

void output_end_frame(struct output *out)
{
    if (!out->zstd || out->in_frame + out->used < SHORT_FRAME) return;
    output_flush(out);
    send_zstd(out, NULL, 0, ZSTD_e_end);
}

bool output_is_pipe(const struct output *out)
{
    struct stat file;
    return fstat(out->fd, &file) == 0 && (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode));
}

bool output_is_device(const struct output *out)
{
    struct stat file;
    return fstat(out->fd, &file) == 0 && S_ISCHR(file.st_mode);
}

void output_write_parts(struct output *out, const struct iovec *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += parts[i].iov_len;
    if (size > BUFFER_SIZE - out->used) {
        send_parts(out, parts, count);
        return;
    }
    for (const struct iovec *part = parts; part < parts + count; out->used += part++->iov_len)
        if (part->iov_len) memcpy(out->buffer + out->used, part->iov_base, part->iov_len);
}

void output_write(struct output *out, const void *bytes, size_t size)
{
    output_write_parts(out, &(struct iovec){(void *)bytes, size}, 1);
}

void output_printf(struct output *out, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        write_failed(out, "out of memory");
        return;
    }
    output_write(out, text, (size_t)length);
    free(text);
}

/* Where the next cell starts, with room for a number. */
static char *begin_cell(struct output *out)
{
    if (BUFFER_SIZE - out->used <= NUMBER_WIDTH) output_flush(out);
    if (out->in_row) out->buffer[out->used++] = '\t';
    out->in_row = true;
    return out->buffer + out->used;
}

static uint8_t printable(char c)
{
    return MAX((uint8_t)c, (uint8_t)' ');
}

void append_cell(struct bytes *row, const char *text)
{
    bool quoted = strchr(text, '"') != NULL;
    RESERVE(row->data, row->capacity, row->size + 2 * strlen(text) + 2);
    uint8_t *to = row->data + row->size;
    if (quoted) *to++ = '"';
    for (; *text; text++) {
        if (*text == '"') *to++ = '"';
        *to++ = printable(*text);
    }
    if (quoted) *to++ = '"';
    row->size = (size_t)(to - row->data);
}

static void put_text(struct output *out, const char *text)
{
    for (; *text; text++) {
        if (out->used == BUFFER_SIZE) output_flush(out);
        out->buffer[out->used++] = (char)printable(*text);
    }
}

void output_text(struct output *out, const char *text)
{
    begin_cell(out);
    if (!strchr(text, '"')) {
        put_text(out, text);
        return;
    }
    struct bytes cell = {0};
    append_cell(&cell, text);
    output_write(out, cell.data, cell.size);
    free(cell.data);
}

void output_line(struct output *out, const char *text)
{
    put_text(out, text);
    output_end_row(out);
}

void output_integer(struct output *out, int64_t value)
{
    out->used = (size_t)(format_integer(begin_cell(out), value) - out->buffer);
}

void output_real(struct output *out, double value)
{
    out->used = (size_t)(format_real(begin_cell(out), value) - out->buffer);
}

void output_end_row(struct output *out)
{
    output_write(out, "\n", 1);
    out->in_row = false;
}

int output_close(struct output *out, int result)
{
    if (!out) return -1;
    bool mark = result < 0 && out->sent && out->kind == OUTPUT_TEXT && !out->file;
    if (mark)
        output_printf(out, "%sINCOMPLETE: %s failed\n", out->in_row ? "\n" : "", report_program());
    if (result == 0 || mark) output_flush(out);
    if (result == 0 && out->zstd) send_zstd(out, NULL, 0, ZSTD_e_end);
    if (out->bgzf && bgzf_close(out->bgzf) < 0) write_failed(out, strerror(errno));
    if (out->redirected) table_under_way = false;
    if (out->fd >= 0 && close(out->fd) < 0) write_failed(out, strerror(errno));
    result = staged_file_finish(out->file, out->failed ? -1 : result);
    pipe_pages_free(&out->pages);
    ZSTD_freeCCtx(out->zstd);
    free(out->name);
    free(out);
    return result;
}
