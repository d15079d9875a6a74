/* MAF-adjusted annotations (Gazal et al. 2017): normal scores within deciles of MAF. */
#ifndef COALPIPE_ANALYSIS_LDSC_NORMALISE_H
#define COALPIPE_ANALYSIS_LDSC_NORMALISE_H

#include "analysis/ldsc/site_values.h"

/* Annotations are whole multiples of the inverse of this, so that what is printed is exact. */
#define ANNOTATION_SCALE 1e6
enum { ANNOTATION_DECIMALS = 6 };

/* Set the bins to deciles among SNPs whose MAF is 0.05 or more. Equal frequencies share a bin. */
int bin_by_frequency(struct sites *sites);

/* Within each bin, replace the n values by normal quantiles at rank / (n + 1); ties share their
 * mean rank. SNPs with no bin or no value get 0. Fails if no two values can be ranked. */
int normalise_column(struct site_column *column, const struct sites *sites, int threads);

#endif
