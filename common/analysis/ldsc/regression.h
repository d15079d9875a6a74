/* LD-score regression: E[chi2_j] = N_j * sum over c of tau_c * l(j, c) + intercept.
 * (Bulik-Sullivan et al. 2015; Finucane et al. 2015.) */
#ifndef COALPIPE_ANALYSIS_LDSC_REGRESSION_H
#define COALPIPE_ANALYSIS_LDSC_REGRESSION_H

#include "analysis/ldsc/reference.h"
#include "analysis/ldsc/statistics.h"
#include "analysis/ldsc/sumstats.h"

struct regression_options {
    double intercept; /* NAN to fit it */
    double chi2_max;  /* NAN for ldsc's rule */
    double
        two_step; /* with one score, the intercept is fitted where chi2 is below this; NAN for 30 */
    size_t blocks;
    bool allow_collinear;
};

struct fit {
    size_t snps, blocks, width;
    /* Rows of `width` numbers: each tau, then the intercept. Row 0 comes from all SNPs, and row
     * 1 + b from all but block b. */
    double *rows;
    double mean_chi2, lambda_gc;
    bool fixed_intercept;
};

/* Removes outliers from `sumstats`. Free `rows` even after a failure. */
int regress(struct fit *fit, const struct reference *reference, struct sumstats *sumstats,
            const struct regression_options *options);

/* One element of the rows. */
struct estimate fit_parameter(const struct fit *fit, size_t index);
/* The sum of tau_c * weights[c] in one row. */
double fit_row_sum(const struct fit *fit, size_t row, const double *weights);
/* That sum's estimate; divided, unless `divisor` is NULL, by the sum with those weights. */
struct estimate fit_sum(const struct fit *fit, const double *weights, const double *divisor);

#endif
