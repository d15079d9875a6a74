#include "analysis/ldsc/statistics.h"

#include <math.h>

#include <htslib/kfunc.h>
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#include <htslib/ksort.h>
KSORT_INIT_STATIC(real, double, ks_lt_generic) /* NOLINT: htslib's code */
#pragma GCC diagnostic pop

double jackknife_covariance(const double *x, const double *y, size_t blocks, size_t stride)
{
    double n = (double)blocks, x_sum = 0, y_sum = 0, products = 0;
    for (size_t b = 0; b < blocks; b++) {
        x_sum += x[b * stride];
        y_sum += y[b * stride];
    }
    for (size_t b = 0; b < blocks; b++)
        products += (x[b * stride] - x_sum / n) * (y[b * stride] - y_sum / n);
    return products * (n - 1) / n;
}

static double normal_density(double x)
{
    return exp(-x * x / 2) / sqrt(2 * M_PI);
}

/* Abramowitz and Stegun's 26.2.23 is within 4.5e-4, and each step of Halley's method cubes that. */
double normal_quantile(double p)
{
    if (p == 0.5) return 0;
    double tail = fmin(p, 1 - p), t = sqrt(-2 * log(tail));
    double x = (2.515517 + t * (0.802853 + t * 0.010328)) /
                   (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) -
               t;
    for (int step = 0; step < 2; step++) {
        double newton = (erfc(-x / M_SQRT2) / 2 - tail) / normal_density(x);
        x -= newton / (1 + x * newton / 2);
    }
    return p < 0.5 ? x : -x;
}

double normal_p(double z)
{
    return erfc(fabs(z) / M_SQRT2);
}

double student_p(double t, double degrees)
{
    return isfinite(t) ? kf_betai(degrees / 2, 0.5, degrees / (degrees + t * t)) : NAN;
}

static struct estimate weighted_mean(const struct estimate *estimates, size_t count,
                                     double added_variance)
{
    double weights = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = 1 / (estimates[i].error * estimates[i].error + added_variance);
        weights += weight;
        sum += weight * estimates[i].value;
    }
    return (struct estimate){sum / weights, 1 / sqrt(weights)};
}

struct estimate random_effects(const struct estimate *estimates, size_t count, double *variance)
{
    double mean = weighted_mean(estimates, count, 0).value;
    double weights = 0, squared_weights = 0, q = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = 1 / (estimates[i].error * estimates[i].error);
        weights += weight;
        squared_weights += weight * weight;
        q += weight * (estimates[i].value - mean) * (estimates[i].value - mean);
    }
    double excess = q - (double)count + 1;
    *variance = count > 1 && excess > 0 ? excess / (weights - squared_weights / weights) : 0;
    return weighted_mean(estimates, count, *variance);
}

double liability_factor(double sample_prevalence, double population_prevalence)
{
    double ratio = population_prevalence * (1 - population_prevalence) /
                   normal_density(normal_quantile(population_prevalence));
    return ratio * ratio / (sample_prevalence * (1 - sample_prevalence));
}

double median(double *values, size_t count)
{
    double upper = ks_ksmall(real, count, values, count / 2);
    return (upper + ks_ksmall(real, count, values, (count - 1) / 2)) / 2;
}
