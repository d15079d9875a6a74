/* The bytes of a file or a pipe, raw or compressed with zstd. */
#ifndef COALPIPE_BASE_SOURCE_H
#define COALPIPE_BASE_SOURCE_H

#include <stddef.h>
#include <sys/types.h>

struct source;

/* `path` may be "-". `name`, for messages, is borrowed. */
struct source *source_open(const char *path, const char *name);
void source_close(struct source *source);

/* Returns `size`, or less at the end, or -1 after reporting. */
ssize_t source_read(struct source *source, void *to, size_t size);

#endif
