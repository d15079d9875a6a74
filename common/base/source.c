#include "base/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <htslib/hts_endian.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/file_time.h"
#include "base/memory.h"
#include "base/overwrite.h"
#include "base/pipe.h"

enum { BUFFER_SIZE = 1 << 16, MOST_UNPACKED_AGAIN = 1 << 20 };

struct source {
    int fd; /* -1 while suspended */
    const char *name;
    char *path; /* of a regular file, else NULL */
    struct stat status;
    off_t offset; /* of `fd` */
    uint8_t *buffer;
    ZSTD_inBuffer held; /* read from `fd` and not yet used */

    bool packed, inside_frame;
    ZSTD_DCtx *zstd;
    off_t frame_start;
    size_t unpacked; /* of the current frame */
};

static ssize_t read_some(struct source *source, void *to, size_t size)
{
    ssize_t got;
    while ((got = read(source->fd, to, size)) < 0 && errno == EINTR) continue;
    source->offset += MAX(got, 0);
    return got < 0 ? fail("cannot read %s: %m", source->name) : got;
}

/* Add to what is held. Returns how many bytes came. */
static ssize_t fill(struct source *source)
{
    ZSTD_inBuffer *held = &source->held;
    if (held->pos == held->size) held->pos = held->size = 0;
    ssize_t got = read_some(source, source->buffer + held->size, BUFFER_SIZE - held->size);
    if (got > 0) held->size += (size_t)got;
    return got;
}

static off_t used_offset(const struct source *source)
{
    return source->offset - (off_t)(source->held.size - source->held.pos);
}

/* By default zstd refuses the large windows of --long. */
static void start_unpacking(struct source *source)
{
    if (!(source->zstd = ZSTD_createDCtx())) out_of_memory();
    ZSTD_DCtx_setParameter(source->zstd, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    source->inside_frame = false;
    source->unpacked = 0;
}

static int sniff(struct source *source)
{
    if (isatty(source->fd))
        return fail("expected a stream, not a terminal: name a file, or pipe a stage in");
    pipe_promise_to_copy(source->fd);
    ssize_t got = 1;
    while (got > 0 && source->held.size < sizeof(uint32_t)) got = fill(source);
    uint32_t magic = le_to_u32(source->buffer);
    bool skippable = (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
    source->packed = magic == ZSTD_MAGICNUMBER || skippable;
    if (source->packed) start_unpacking(source);
    return got < 0 ? -1 : 0;
}

struct source *source_open(const char *path, const char *name)
{
    if (declare_input(path) < 0) return NULL;
    struct source *source = NEW(struct source, 1);
    source->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    source->name = name;
    source->held.src = source->buffer = NEW(uint8_t, BUFFER_SIZE);
    if (source->fd >= 0 && strcmp(path, "-") != 0 && fstat(source->fd, &source->status) == 0 &&
        S_ISREG(source->status.st_mode))
        source->path = xstrdup(path);
    if ((source->fd < 0 ? fail("cannot read %s: %m", name) : sniff(source)) == 0) return source;
    source_close(source);
    return NULL;
}

void source_close(struct source *source)
{
    if (!source) return;
    if (source->fd >= 0) close(source->fd);
    ZSTD_freeDCtx(source->zstd);
    FREE_ALL(source->path, source->buffer, source);
}

bool source_is_file(const struct source *source)
{
    return source->path != NULL;
}

void source_suspend(struct source *source)
{
    if (!source->path || source->fd < 0) return;
    source->offset = used_offset(source);
    if (source->packed && source->unpacked <= MOST_UNPACKED_AGAIN) {
        source->offset = source->frame_start;
        ZSTD_freeDCtx(source->zstd);
        source->zstd = NULL;
    }
    close(source->fd);
    free(source->buffer);
    source->fd = -1;
    source->buffer = NULL;
    source->held = (ZSTD_inBuffer){0};
}

/* Each of these two returns some bytes, or 0 at the end, or -1. */
static ssize_t next_raw(struct source *source, uint8_t *to, size_t size)
{
    ZSTD_inBuffer *held = &source->held;
    if (held->pos == held->size) {
        if (size >= BUFFER_SIZE) return read_some(source, to, size);
        if (fill(source) < 0) return -1;
    }
    size = MIN(size, held->size - held->pos);
    memcpy(to, source->buffer + held->pos, size);
    held->pos += size;
    return (ssize_t)size;
}

static ssize_t next_unpacked(struct source *source, uint8_t *to, size_t size)
{
    ZSTD_inBuffer *held = &source->held;
    for (ZSTD_outBuffer out = {to, size, 0};;) {
        if (source->inside_frame || held->pos < held->size) {
            size_t wanted = ZSTD_decompressStream(source->zstd, &out, held);
            if (ZSTD_getErrorCode(wanted) == ZSTD_error_memory_allocation) out_of_memory();
            if (ZSTD_isError(wanted))
                return fail("%s is damaged: %s", source->name, ZSTD_getErrorName(wanted));
            source->inside_frame = wanted > 0;
            source->unpacked = wanted ? source->unpacked + out.pos : 0;
            if (!wanted) source->frame_start = used_offset(source);
        }
        if (out.pos) return (ssize_t)out.pos;
        ssize_t got = held->pos < held->size ? 1 : fill(source);
        if (got == 0 && source->inside_frame) return fail("%s is truncated", source->name);
        if (got <= 0) return got;
    }
}

static bool is_unchanged(const struct stat *before, const struct stat *now)
{
    return before->st_ino == now->st_ino && before->st_size == now->st_size &&
           modified_at(before).tv_sec == modified_at(now).tv_sec &&
           modified_at(before).tv_nsec == modified_at(now).tv_nsec;
}

static int resume(struct source *source)
{
    struct stat status;
    source->held.src = source->buffer = xrealloc(source->buffer, BUFFER_SIZE, 1);
    source->fd = open(source->path, O_RDONLY | O_CLOEXEC);
    if (source->fd < 0 || fstat(source->fd, &status) < 0 ||
        lseek(source->fd, source->offset, SEEK_SET) < 0)
        return fail("cannot read %s: %m", source->name);
    if (!is_unchanged(&source->status, &status))
        return fail("%s changed while it was being read", source->name);
    if (!source->packed || source->zstd) return 0;
    size_t left = source->unpacked;
    start_unpacking(source);
    while (left) {
        uint8_t passed[BUFFER_SIZE];
        ssize_t got = next_unpacked(source, passed, MIN(left, sizeof passed));
        if (got <= 0) return got ? -1 : fail("%s is truncated", source->name);
        left -= (size_t)got;
    }
    return 0;
}

ssize_t source_read(struct source *source, void *to, size_t size)
{
    if (source->fd < 0 && resume(source) < 0) return -1;
    size_t done = 0;
    while (done < size) {
        uint8_t *next = (uint8_t *)to + done;
        ssize_t got = (source->packed ? next_unpacked : next_raw)(source, next, size - done);
        if (got < 0) return -1;
        if (got == 0) break;
        done += (size_t)got;
    }
    return (ssize_t)done;
}
