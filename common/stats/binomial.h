/* The binomial distribution. */
#ifndef COALPIPE_STATS_BINOMIAL_H
#define COALPIPE_STATS_BINOMIAL_H

#include <math.h>

/* Chernoff's bound on the chance of `hits` or more, as a logarithm to base 10. */
static inline double binomial_log_tail(double hits, double trials, double chance)
{
    if (hits <= chance * trials) return 0;
    double share = hits / trials;
    double rest = hits < trials ? (1 - share) * log10((1 - chance) / (1 - share)) : 0;
    return trials * (share * log10(chance / share) + rest);
}

#endif
