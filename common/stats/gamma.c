/* htslib's kf_gammap stops after 100 terms, too few for the shapes that a stream can hold. */
#include "stats/gamma.h"

#include <float.h>
#include <pthread.h>

enum { MOST_TERMS = 10000, MOST_NEWTON_STEPS = 200 };

double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* x times the density at x. */
static double scaled_density(double shape, double x)
{
    return exp(shape * log(x) - x - log_gamma(shape));
}

/* The lower tail over scaled_density, as a power series. */
static double lower_series(double shape, double x)
{
    double term = 1 / shape, sum = term;
    for (int n = 1; n < MOST_TERMS && term > sum * DBL_EPSILON; n++) {
        term *= x / (shape + n);
        sum += term;
    }
    return sum;
}

/* The upper tail over scaled_density: Legendre's continued fraction, by Lentz's method. */
static double upper_fraction(double shape, double x)
{
    double value = x + 1 - shape, numerators = value, denominators = 0, change = 0;
    for (int n = 1; n < MOST_TERMS && fabs(change - 1) > 4 * DBL_EPSILON; n++) {
        double a = n * (shape - n), b = x + 1 - shape + 2 * n;
        denominators = 1 / (b + a * denominators);
        numerators = b + a / numerators;
        change = numerators * denominators;
        value *= change;
    }
    return 1 / value;
}

double gamma_cdf(double shape, double x)
{
    if (x <= 0 || isinf(x)) return x > 0;
    if (x < shape + 1) return scaled_density(shape, x) * lower_series(shape, x);
    return 1 - scaled_density(shape, x) * upper_fraction(shape, x);
}

/* Newton's method on log x. The logarithm of either tail is concave there, so it converges from
 * anywhere; the cap on a step keeps the tail from underflowing on the way. */
double gamma_quantile(double shape, double p)
{
    double x = shape, step = 1, longest = fmax(1 / shape, 1 / sqrt(shape));
    for (int n = 0; n < MOST_NEWTON_STEPS && x > 0 && fabs(step) > 1e-10; n++) {
        double below = gamma_cdf(shape, x), above = 1 - below;
        step = p < 0.5 ? below * log(p / below) : above * log(above / (1 - p));
        step = fmin(fmax(step / scaled_density(shape, x), -longest), fmin(longest, 0.5));
        x *= exp(step);
    }
    return x;
}

static struct gamma_bounds bounds;

static void fill_bounds(void)
{
    for (int code = 0; code < SHAPE_CODES; code++) {
        double shape = shape_decode((uint8_t)code);
        bounds.lower[code] = gamma_quantile(shape, 0.025) / shape;
        bounds.upper[code] = gamma_quantile(shape, 0.975) / shape;
    }
}

const struct gamma_bounds *gamma_bounds(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_bounds);
    return &bounds;
}

uint8_t shape_from_interval(double lower, double upper)
{
    const struct gamma_bounds *known = gamma_bounds();
    double ratio = upper / lower;
    int code = 0;
    for (int stride = SHAPE_CODES / 2; stride; stride /= 2) {
        int next = code + stride;
        double squared_boundary = known->upper[next - 1] * known->upper[next] /
                                  (known->lower[next - 1] * known->lower[next]);
        if (ratio * ratio < squared_boundary) code = next;
    }
    return (uint8_t)code;
}
