/* A trait's association statistics, joined to the reference's SNPs. */
#ifndef COALPIPE_ANALYSIS_LDSC_SUMSTATS_H
#define COALPIPE_ANALYSIS_LDSC_SUMSTATS_H

#include "base/names.h"

struct association {
    size_t snp; /* its number in the reference */
    double chi2, people;
};

struct sumstats {
    const char *path;
    struct association *rows; /* in the reference's order */
    size_t count;
};

/* Free `rows` even after a failure. */
int sumstats_read(struct sumstats *sumstats, const char *path, const struct names *snps);

#endif
