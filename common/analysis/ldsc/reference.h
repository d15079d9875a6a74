/* What the regression knows before it sees a trait: the SNPs' LD scores and weights. */
#ifndef COALPIPE_ANALYSIS_LDSC_REFERENCE_H
#define COALPIPE_ANALYSIS_LDSC_REFERENCE_H

#include <stdbool.h>

#include "base/names.h"

/* Prefixes are patterns for find_chromosomes. */
struct reference_files {
    struct strings scores; /* joined side by side */
    const char *weights;
    const char *frequencies; /* or NULL */
    const char *sizes;       /* numbers with commas, in place of the M files; or NULL */
    bool all_snps;           /* heritability is that of all SNPs, not of the common ones */
};

struct reference {
    struct strings chromosomes; /* those that have scores */
    struct strings counted;     /* those whose SNPs the heritability is summed over */
    struct names snps;    /* those that have both scores and a weight, in the genome's order */
    struct strings names; /* as ldsc reports them, such as baseL2_0 */
    size_t columns;
    size_t *origins; /* each column's place among those read, before constant ones were dropped */
    size_t columns_read, *prefix_columns; /* in all, and under each prefix */
    double *sizes;                        /* M: each column's annotation, summed over SNPs */
    float *scores;                        /* a row for each SNP */
    double *totals;                       /* each SNP's scores, summed */
    float *weight_scores;
    size_t *snp_chromosomes; /* each SNP's, among `chromosomes` */
};

/* This leaves `counted` and `sizes` to reference_read_sizes. */
int reference_read(struct reference *reference, const struct reference_files *files, int threads);
/* After `counted` has been set. */
int reference_read_sizes(struct reference *reference, const struct reference_files *files);
void reference_free(struct reference *reference);

#endif
