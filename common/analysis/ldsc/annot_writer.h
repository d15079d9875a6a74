/* Writes .annot files. */
#ifndef COALPIPE_ANALYSIS_LDSC_ANNOT_WRITER_H
#define COALPIPE_ANALYSIS_LDSC_ANNOT_WRITER_H

#include "analysis/ldsc/site_values.h"

struct annot_layout {
    bool thin, base, bins;
    const struct site_column *columns; /* normalised */
    size_t count;
};

/* Write a file for each part of the panel if `pattern` has an @, else one file; NULL is standard
 * output. */
int write_annotations(const char *pattern, const struct sites *sites,
                      const struct annot_layout *layout);

/* Before the work: declare the files that write_annotations will write from these tables. */
int declare_annotations(const char *pattern, const struct sites *sites, const char *const *tables,
                        size_t count);

#endif
