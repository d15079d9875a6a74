/* The samples of a file, and those chosen from them. */
#ifndef COALPIPE_FORMATS_SAMPLES_H
#define COALPIPE_FORMATS_SAMPLES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/names.h"

struct table;

struct samples {
    struct names all, chosen;
    bool forced; /* a listed sample that `all` lacks is left out with a warning */
};

/* Fill in `chosen`, as bcftools does: by a comma-separated `list` or by a `file`, in their order,
 * or else everyone. A leading ^ on either chooses the others. */
int samples_choose(struct samples *samples, const char *list, const char *file);
void samples_free(struct samples *samples);

/* Add to `listed` the names in a file: in its first column, unless a header says otherwise. */
int sample_list_read(struct names *listed, const char *path, const struct samples *samples);

/* Open a table whose fields are names of `samples`, which may hold spaces, commas or quotes. */
int sample_table_open(struct table *table, const char *path, const struct names *samples);

/* Which field of a header heads the samples, or -1. */
int sample_column(const struct table *table);

/* Is this what people call a column of samples or haplotypes? */
bool is_sample_heading(const char *text);

#endif
