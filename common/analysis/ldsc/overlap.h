/* The annotations themselves, summed over the SNPs whose heritability is reported. */
#ifndef COALPIPE_ANALYSIS_LDSC_OVERLAP_H
#define COALPIPE_ANALYSIS_LDSC_OVERLAP_H

#include "analysis/ldsc/reference.h"

/* Arrays follow the reference's columns. */
struct overlap {
    double snps;
    double *products;   /* columns by columns: the sum over SNPs of two annotations' product */
    double *deviations; /* standard deviations */
    bool *centred;      /* positive and negative values nearly cancel */
};

int overlap_read(struct overlap *overlap, const struct reference *reference,
                 const struct reference_files *files, int threads);
void overlap_free(struct overlap *overlap);

#endif
