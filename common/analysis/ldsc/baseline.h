/* A baseline model's .annot files, with a row for each of the panel's SNPs.
 * `pattern` is the files' name, with @ for the panel's parts. */
#ifndef COALPIPE_ANALYSIS_LDSC_BASELINE_H
#define COALPIPE_ANALYSIS_LDSC_BASELINE_H

#include "analysis/ldsc/site_values.h"
#include "base/output.h"

/* 1 if the baseline has the columns MAFbin1 to MAFbin10, 0 if not, or -1. */
int baseline_has_bins(const struct sites *sites, const char *pattern);
int baseline_read_bins(struct sites *sites, const char *pattern);

/* Pearson's correlation of each column with each of the baseline's, over the SNPs in bins. Notes
 * each column's strongest, and writes them all to `out` unless it is NULL. */
int baseline_correlate(struct output *out, const struct sites *sites, const char *pattern,
                       const struct site_column *columns, size_t count);

#endif
