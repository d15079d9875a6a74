/* From a history to the hidden Markov model of its pairs, under the SMC′. */
#ifndef COALPIPE_ANALYSIS_HISTORY_SMC_H
#define COALPIPE_ANALYSIS_HISTORY_SMC_H

#include "analysis/history/hmm.h"
#include "popgen/history.h"

/* The parameters are these, and then each epoch's log size. The first two correct the stream's
 * recombination rate and the usual power by which recombinations cluster. The two errors are given
 * as the number of generations of TMRCA that would end as many segments, or make as many
 * differences. */
enum nuisance { LOG_RECOMBINATION, CLUSTERING, SWITCH_ERROR, GENOTYPE_ERROR, NUISANCES };
enum { MOST_CURVE_EPOCHS = MOST_PARAMETERS - NUISANCES };

/* What is not fitted. Times count generations from that of the pair's older sample. */
struct smc {
    uint32_t epochs;
    double starts[MOST_CURVE_EPOCHS];
    uint32_t first_epoch[STATES + 1]; /* of each state */
    double step_morgans;
    double error_time; /* pairs older than this seldom share the rare alleles that are misphased */
    double unit_tmrca; /* that at which a step's exposure is its expected differences */

    /* The share of a lineage's mutations that the file kept, in each epoch. */
    double visible[MOST_CURVE_EPOCHS];
    /* Across populations: the rate of coalescence within each, and how much younger one sample is.
     */
    bool across;
    double own_rates[2][MOST_CURVE_EPOCHS], age_gap;
};

static inline uint32_t smc_parameters(const struct smc *smc)
{
    return NUISANCES + smc->epochs;
}

/* `epochs` has room for the curve's, and the result borrows it. */
struct sizes smc_sizes(const struct smc *smc, const double *parameters, struct epoch *epochs);

/* Share the epochs among the states, most finely where most pairs coalesce. */
void smc_place_states(struct smc *smc, const double *parameters);

/* With the emissions of the codes that are set in `codes_used`. */
void smc_make_hmm(const struct smc *smc, const double *parameters, const uint64_t *codes_used,
                  struct hmm *hmm);

/* Make a pass score the parameters. */
void smc_find_derivatives(const struct smc *smc, const double *parameters, struct hmm_pass *pass);

/* The chance that a step changes the state. */
double smc_moves(const struct smc *smc, const double *parameters);

#endif
