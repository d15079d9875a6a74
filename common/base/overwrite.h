/* The guard against writing over an input. Every file is declared, as an input or as an output,
 * before it is opened; the second declaration of one file in both roles is refused, under whatever
 * names. Functions return 0, or -1 after reporting. */
#ifndef COALPIPE_BASE_OVERWRITE_H
#define COALPIPE_BASE_OVERWRITE_H

#include <stdbool.h>

#include "base/bytes.h"
#include "base/memory.h"

/* `path` may be "-". What is not a regular file is ignored. */
int declare_input(const char *path);
/* A file that htslib reads, and the indices beside it or named after ##idx##. */
int declare_indexed_input(const char *path);

/* Also refuses a file that cannot be written, and one with genotypes, which no tool writes. Call it
 * before the work, if output_open comes only after. `path` may be NULL or "-". */
int declare_output(const char *path);

/* The inputs so far, as opaque 64-bit keys, by which the next stage of a pipe declares them too. */
void append_input_keys(struct bytes *keys);
int declare_input_keys(const uint8_t *keys, size_t size);

/* The names of the existing files that outputs have yet to replace. The caller frees the list. */
struct strings replaced_files(void);

/* While this thread is reading back what an output will replace, that is not an input. */
void reading_own_output(bool reading);

/* Refuse `output` if it is a table with the header of one of the `inputs`, as after
 * `-o ages*.tsv`, unless it has `own_column` and so may come from an earlier run. */
int expect_unlike_tables(const char *output, const char *const *inputs, size_t count,
                         const char *own_column);
#define FORGOTTEN_NAME "put the output's name after -o, or remove the file if it is not needed"

/* For a process that goes on to another job. */
void forget_declared_files(void);

#endif
