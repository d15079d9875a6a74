/* The bytes of a file or a pipe, raw or compressed with zstd. */
#ifndef COALPIPE_BASE_SOURCE_H
#define COALPIPE_BASE_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct source;

/* `path` may be "-". `name`, for messages, is borrowed. */
struct source *source_open(const char *path, const char *name);
void source_close(struct source *source);

/* Returns `size`, or less at the end, or -1 after reporting. */
ssize_t source_read(struct source *source, void *to, size_t size);

/* Was it opened by the name of a regular file? */
bool source_is_file(const struct source *source);

/* Give up such a file's descriptor and, as far as is cheap, its memory, until the next read. */
void source_suspend(struct source *source);

#endif
