#include "base/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <htslib/hts_endian.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/memory.h"
#include "base/overwrite.h"

enum { BUFFER_SIZE = 1 << 16 };

struct source {
    int fd;
    const char *name;
    ZSTD_DCtx *zstd;
    bool inside_frame;
    ZSTD_inBuffer held; /* read from `fd` and not yet used */
    uint8_t buffer[BUFFER_SIZE];
};

static ssize_t read_some(struct source *source, void *to, size_t size)
{
    ssize_t got;
    while ((got = read(source->fd, to, size)) < 0 && errno == EINTR) continue;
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

static int sniff(struct source *source)
{
    if (isatty(source->fd))
        return fail("expected a stream, not a terminal: name a file, or pipe a stage in");
    ssize_t got = 1;
    while (got > 0 && source->held.size < sizeof(uint32_t)) got = fill(source);
    uint32_t magic = le_to_u32(source->buffer);
    bool skippable = (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
    if ((magic == ZSTD_MAGICNUMBER || skippable) && !(source->zstd = ZSTD_createDCtx()))
        return fail("out of memory");
    return got < 0 ? -1 : 0;
}

struct source *source_open(const char *path, const char *name)
{
    if (declare_input(path) < 0) return NULL;
    struct source *source = NEW(struct source, 1);
    source->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    source->name = name;
    source->held.src = source->buffer;
    if ((source->fd < 0 ? fail("cannot read %s: %m", name) : sniff(source)) == 0) return source;
    source_close(source);
    return NULL;
}

void source_close(struct source *source)
{
    if (!source) return;
    if (source->fd >= 0) close(source->fd);
    ZSTD_freeDCtx(source->zstd);
    free(source);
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
        }
        if (out.pos) return (ssize_t)out.pos;
        ssize_t got = held->pos < held->size ? 1 : fill(source);
        if (got == 0 && source->inside_frame) return fail("%s is truncated", source->name);
        if (got <= 0) return got;
    }
}

ssize_t source_read(struct source *source, void *to, size_t size)
{
    size_t done = 0;
    while (done < size) {
        uint8_t *next = (uint8_t *)to + done;
        ssize_t got = (source->zstd ? next_unpacked : next_raw)(source, next, size - done);
        if (got < 0) return -1;
        if (got == 0) break;
        done += (size_t)got;
    }
    return (ssize_t)done;
}
