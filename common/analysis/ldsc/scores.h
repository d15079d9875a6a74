/* LD scores: l(j, c) is the sum of r^2(j, k) * a(k, c) over the SNPs k in j's window.
 * Only the windows in use are in memory, and only SNPs that are printed are scored. */
#ifndef COALPIPE_ANALYSIS_LDSC_SCORES_H
#define COALPIPE_ANALYSIS_LDSC_SCORES_H

#include "analysis/ldsc/chunk_reader.h"

/* Write a .l2.ldscore table. The reader's sums are complete afterwards. */
int write_scores(struct output *out, struct chunk_reader *reader, int threads);

/* Write the line of a .l2.M file. */
void write_sizes(struct output *out, const struct chunk_reader *reader, const double *sizes);

#endif
