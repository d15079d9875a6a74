/* ldsc's file names: a prefix, perhaps with a chromosome in it, then a suffix, perhaps with .gz. */
#ifndef COALPIPE_ANALYSIS_LDSC_FILES_H
#define COALPIPE_ANALYSIS_LDSC_FILES_H

#include <stdbool.h>

#include "base/memory.h"
#include "base/output.h"

/* `pattern` with each @ replaced by `chromosome`. The caller frees it. */
char *name_for_chromosome(const char *pattern, const char *chromosome);

/* The pattern that the prefix of a -chr option stands for: one without @ gets it at the end. */
char *chromosome_pattern(const char *prefix);

/* The path of `pattern` for `chromosome`, with `suffix` and then .gz or nothing, whichever exists.
 * The caller frees it. NULL after reporting that there is none. */
char *find_file(const char *pattern, const char *chromosome, const char *suffix);

/* Add to `found`, in natural order, the chromosomes for which find_file succeeds. A pattern without
 * @ names one file, and yields one empty name. Finding none is an error. */
int find_chromosomes(const char *pattern, const char *suffix, struct strings *found);

/* declare_output and output_open, for the text output `prefix` + `suffix`. */
int declare_suffixed(const char *prefix, const char *suffix);
struct output *open_suffixed(const char *prefix, const char *suffix);

#endif
