/* The population's parameters: what the user gave, and what follows from it or from the data. */
#ifndef COALPIPE_CHUNKING_RATES_H
#define COALPIPE_CHUNKING_RATES_H

#include "formats/genetic_map.h"
#include "formats/history.h"

/* The rate that stands for --rec 0. */
#define NO_RECOMBINATION 1e-18

/* Zero or NULL is not given. */
struct rate_options {
    double mu, rec, ne, theta, rho, rho_over_theta;
    const char *mu_map, *map;
    int map_unit; /* an enum map_unit */
    const char *sizes, *demography, *population;
    double generation_time;
};

struct rates {
    double mu, ne; /* `ne` is 0 until it is settled */
    double rec;    /* where there is no map */
    struct history history;
    struct genetic_map map, mu_map; /* the name is NULL if there is none */

    struct rate_options given;
    struct knot uniform_knots[2], mean_mu_knots[2];
    struct contig_map uniform, mean_mu; /* for the contigs that a map lacks */
};

/* `rates` must stay where it is. Free it even if opening fails. */
int rates_open(struct rates *rates, const struct rate_options *given);
void rates_free(struct rates *rates);

static inline bool estimates_ne(const struct rate_options *given)
{
    return given->ne == 0 && given->theta == 0 && !given->demography && !given->sizes;
}

/* Until Ne is settled, take this one for a rate of recombination that depends on it. */
void rates_suppose_ne(struct rates *rates, double ne);

/* Take Ne and the shape of the history from `estimate`, which is as the options --ne and --sizes.
 */
int rates_adopt(struct rates *rates, const struct rate_options *estimate);

/* Check the parameters against each other and the diversity per bp of mutation rate mu, which is 0
 * where it says nothing. States them on stderr, with the `source` of an estimated Ne. */
int rates_check(const struct rates *rates, double diversity, const char *source);

/* The Ne that a diversity implies. */
double rates_implied_ne(const struct rates *rates, double diversity);
/* The uniform rate of recombination that goes with an Ne. */
double rates_implied_rec(const struct rates *rates, double ne);

/* A contig's map: &rates->uniform if the file, if any, lacks it. */
const struct contig_map *rates_map(const struct rates *rates, const char *contig);
/* Likewise its mutation map, or NULL if there is no such file. */
const struct contig_map *rates_mutability(const struct rates *rates, const char *contig);

#endif
