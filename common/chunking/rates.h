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
    const char *map;
    int map_unit; /* an enum map_unit */
    const char *demography, *population;
    double generation_time;
};

struct rates {
    double mu, ne; /* `ne` is 0 until it is settled */
    double rec;    /* where there is no map */
    struct history history;
    struct genetic_map map; /* its name is NULL if there is none */

    struct rate_options given;
    struct knot uniform_knots[2];
    struct contig_map uniform;
};

/* `rates` must stay where it is. Free it even if opening fails. */
int rates_open(struct rates *rates, const struct rate_options *given);
void rates_free(struct rates *rates);

/* Settle Ne by the data's diversity per bp if it is still unknown, else compare the two. The
 * diversity is 0 where it could not be measured. States the parameters on stderr. */
int rates_settle(struct rates *rates, double diversity);

/* The Ne that a diversity implies, to six digits. */
double rates_implied_ne(const struct rates *rates, double diversity);
/* The uniform rate of recombination that goes with an Ne. */
double rates_implied_rec(const struct rates *rates, double ne);

/* A contig's map: &rates->uniform if the file, if any, lacks it. */
const struct contig_map *rates_map(const struct rates *rates, const char *contig);

#endif
