/* Estimates with their errors, and the distributions that S-LDSC needs. */
#ifndef COALPIPE_ANALYSIS_LDSC_STATISTICS_H
#define COALPIPE_ANALYSIS_LDSC_STATISTICS_H

#include <stddef.h>

struct estimate {
    double value, error; /* the standard error */
};

static inline struct estimate estimate_times(struct estimate estimate, double factor)
{
    return (struct estimate){estimate.value * factor, estimate.error * __builtin_fabs(factor)};
}

/* The block jackknife's covariance of two statistics, from their values without each block in
 * turn, which lie `stride` apart. */
double jackknife_covariance(const double *x, const double *y, size_t blocks, size_t stride);

/* The inverse of the standard normal distribution function, for 0 < p < 1. */
double normal_quantile(double p);
/* Two-sided p-values. */
double normal_p(double z);
double student_p(double t, double degrees);

/* DerSimonian and Laird's random-effects mean of `count` estimates, and the variance among them. */
struct estimate random_effects(const struct estimate *estimates, size_t count, double *variance);

/* The factor from heritability in a case-control sample to that of liability (Lee et al. 2011). */
double liability_factor(double sample_prevalence, double population_prevalence);

/* Reorders `values`, of which there is at least one. */
double median(double *values, size_t count);

#endif
