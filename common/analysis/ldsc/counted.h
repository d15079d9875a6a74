/* Which chromosomes' SNPs a heritability is summed over. ldsc takes 1 to 22, whatever the trait
 * covers. Higher numbers and sex chromosomes, which it ignores, count if the trait has SNPs there.
 */
#ifndef COALPIPE_ANALYSIS_LDSC_COUNTED_H
#define COALPIPE_ANALYSIS_LDSC_COUNTED_H

#include "analysis/ldsc/reference.h"
#include "analysis/ldsc/sumstats.h"

/* Set the reference's `counted`. */
void count_chromosomes(struct reference *reference, const struct sumstats *trait);

/* An error if this trait would count other chromosomes than the `first` did. */
int check_counted(const struct reference *reference, const struct sumstats *trait,
                  const char *first);

#endif
