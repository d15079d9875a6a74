/* Columns of per-site or per-window tables, such as ages, brought onto a panel's SNPs. */
#ifndef COALPIPE_ANALYSIS_LDSC_SITE_VALUES_H
#define COALPIPE_ANALYSIS_LDSC_SITE_VALUES_H

#include "analysis/ldsc/sites.h"

struct site_column {
    const char *source, *name; /* in the tables, and in the annotation file */
    double *values;            /* for each SNP; NAN where it has none */
};

struct value_filters {
    bool no_singletons, confident_ancestral;
};

/* Allocate and fill each column's values. A table need not have every column. Reports how well the
 * tables and the panel overlap, and fails if they hardly do. */
int site_values_read(struct site_column *columns, size_t count, const struct sites *sites,
                     const char *const *paths, size_t path_count, struct value_filters filters);

#endif
