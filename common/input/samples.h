/* The samples of a file, and those chosen from them. */
#ifndef COALPIPE_INPUT_SAMPLES_H
#define COALPIPE_INPUT_SAMPLES_H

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

/* Add to `listed` the names in the first column of a file. */
int sample_list_read(struct names *listed, const char *path, const struct samples *samples);

/* The row's first field; or, since names may hold spaces, the longest run of leading fields that
 * makes a known name. Returns its number in `known`, or -1. */
int leading_name(const struct table *table, const struct names *known);

/* Is this what people call a column of samples or haplotypes? */
bool is_sample_heading(const char *text);

#endif
