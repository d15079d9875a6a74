/* The model of one pair's TMRCA along the bins: a prior from the history, changes as in the SMC',
 * and differences from mutation and from error. A fine grid of times dates segments. The states of
 * the hidden Markov model that finds them are runs of that grid. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_MODEL_H
#define COALPIPE_ANALYSIS_SEGMENTS_MODEL_H

#include "analysis/segments/rates.h"

/* The first YOUNG_STATES are under the threshold. */
enum { STATES = 16, YOUNG_STATES = 7, TIMES_A_STATE = 12, TIMES = STATES * TIMES_A_STATE };
enum { DISTANCE_LEVELS = 96 };

/* The rate of switch errors in data that show none. */
#define RARE_SWITCHES 1e-6

struct error_rates {
    double differences[CLASSES]; /* false ones, on the scale of struct class_rates */
    double switches;             /* for each heterozygous site */
};

/* What the models of all pairs share. */
struct parameters {
    double threshold;
    double oldest; /* where the states end, but for the last */
    struct epoch history[TIMES];
    struct class_rates rates;
    struct error_rates errors;
};

/* With the header's history, and no errors. */
void parameters_init(struct parameters *parameters, const struct header *header,
                     const struct class_rates *rates, double threshold);
/* Multiply the header's recent coalescence rate by this power of time: above 0 as growth does, and
 * below 0 as a founder event does. */
void parameters_set_tilt(struct parameters *parameters, const struct header *header, double tilt);

static inline struct sizes parameters_sizes(const struct parameters *parameters)
{
    return (struct sizes){parameters->history, TIMES};
}

/* Times count from the mean of the two samples' ages, so each is half of the pair's branches. */
struct time_cell {
    double start, time;
    double prior, log_prior;
    double flow;                             /* to and from older times, over the two priors */
    double ending, log_ending;               /* the rate at which the TMRCA changes, per Morgan */
    double mutations[CLASSES];               /* on the scale of struct class_rates */
    double rate[CLASSES], log_rate[CLASSES]; /* with the errors */
};

struct time_grid {
    double ages[2];
    struct time_cell cells[TIMES + 1]; /* the last only starts */
};

/* The younger age comes first, and both must be under the threshold. */
void time_grid_init(struct time_grid *grid, const struct parameters *parameters,
                    const double ages[2]);
void time_grid_set_errors(struct time_grid *grid, int c, double errors);

struct pair_model {
    struct time_grid grid;
    _Alignas(64) float prior[STATES];
    float log_time[STATES];
    float rate[CLASSES][STATES];
    float sharing[CLASSES][STATES]; /* the rate of shared rare alleles, discounted */
    float shared[CLASSES][STATES];  /* and the likelihood of one */
    float transition[DISTANCE_LEVELS][STATES][STATES]; /* [level][to][from] */
    float burst;                                       /* the rate of bins full of errors */
};

void pair_model_init(struct pair_model *model, const struct parameters *parameters,
                     const double ages[2]);

uint8_t distance_level(double morgans);

/* What is known of a segment with one ancestor. */
struct segment_evidence {
    double morgans;
    int ends; /* those at which it was seen to end */
    double differences[CLASSES], exposure[CLASSES];
};

/* Write the posterior of every `stride`th time to `chances`, and return the log of the evidence's
 * chance, but for a constant. */
double segment_posterior(const struct time_grid *grid, const struct segment_evidence *evidence,
                         int stride, double chances[TIMES]);

#endif
