/* A run of ldsc-h2: read the model once, fit every trait, and write the tables. */
#ifndef COALPIPE_ANALYSIS_LDSC_RUN_H
#define COALPIPE_ANALYSIS_LDSC_RUN_H

#include "analysis/ldsc/regression.h"
#include "base/memory.h"

/* The two options that name one kind of file: as a whole, or by chromosome. */
struct prefix_options {
    const char *whole, *split;
};

/* The options of ldsc-h2(1). Prevalences are NAN unless given. */
struct h2_options {
    struct strings traits;
    struct prefix_options scores, weights, frequencies;
    const char *sizes, *out;
    bool overlap, all_snps, coefficients, covariance, deleted, all_enrichments;
    double sample_prevalence, population_prevalence;
    struct regression_options regression;
    int threads; /* from blas_use_calling_threads */
};

/* Returns 0, or -1 after reporting. */
int partition_heritability(const struct h2_options *o);

#endif
