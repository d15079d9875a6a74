/* The population model: a randomly mating population whose size changes in steps.
 *
 * Coalescent time counts the expected coalescences of one pair: it is the integral of 1 / 2N over
 * generations, and the pair's hazard. */
#ifndef COALPIPE_POPGEN_HISTORY_H
#define COALPIPE_POPGEN_HISTORY_H

#include "stream/header.h"

/* θ per bp for a mutation rate, or ρ for a rate of recombination or a genetic distance. */
static inline double population_scaled(double ne, double rate)
{
    return 4 * ne * rate;
}

static inline double header_theta(const struct header *header)
{
    return population_scaled(header->ne, header->mu);
}

/* Borrowed. The first epoch starts at generation 0, and the last never ends. */
struct sizes {
    const struct epoch *epochs;
    uint32_t count;
};

static inline struct sizes header_sizes(const struct header *header)
{
    return (struct sizes){header->history, header->epochs};
}

/* Converts between generations and coalescent time, for times that do not decrease from call to
 * call. Set `sizes`, and zero the rest. */
struct clock {
    struct sizes sizes;
    uint32_t epoch;
    double start; /* of that epoch, in coalescent time */
};

double clock_coalescent_time(struct clock *clock, double generations);
double clock_generations(struct clock *clock, double coalescent_time);

/* Half the mean TMRCA of two haplotypes. */
double history_ne(struct sizes sizes);

#endif
