/* The gamma distribution with rate 1. For another rate, multiply x by it. */
#ifndef COALPIPE_STATS_GAMMA_H
#define COALPIPE_STATS_GAMMA_H

#include <stdint.h>

#include "stream/codes.h"

/* Of the gamma function. Unlike lgamma, it is safe in threads. */
double log_gamma(double x);

/* The chance of a value below x. Good to 1e-10 for shapes from 0.01 to 10,000. */
double gamma_cdf(double shape, double x);

/* The inverse of gamma_cdf, for 0 < p < 1. */
double gamma_quantile(double shape, double p);

/* For each shape code, the ends of the central 95% interval as multiples of the mean. */
struct gamma_bounds {
    double lower[SHAPE_CODES], upper[SHAPE_CODES];
};

/* Worked out on the first call, from any thread. */
const struct gamma_bounds *gamma_bounds(void);

/* The shape code whose 95% interval has the ratio of ends nearest to upper / lower. */
uint8_t shape_from_interval(double lower, double upper);

#endif
