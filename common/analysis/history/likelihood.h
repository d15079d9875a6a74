/* The log-likelihood of a curve's parameters, to second order about their present values. It is a
 * composite of the tracks and of the frequency spectrum, each discounted for linkage. */
#ifndef COALPIPE_ANALYSIS_HISTORY_LIKELIHOOD_H
#define COALPIPE_ANALYSIS_HISTORY_LIKELIHOOD_H

#include "analysis/history/curve.h"

/* That of a move d is pull·d − d·precision·d / 2. Zeroed says nothing. */
struct likelihood {
    double pull[MOST_PARAMETERS], precision[MOST_PARAMETERS][MOST_PARAMETERS];
};

/* A measurement: how far it is from what the parameters give, and how
 * that changes with each. */
struct measurement {
    double residual, derivatives[MOST_PARAMETERS];
};

/* Make measurements independent, given the Cholesky factor of their covariance. */
void measurements_whiten(struct measurement *measurements, const double *factor, size_t count);
void likelihood_add(struct likelihood *likelihood, const struct measurement *measurement,
                    double variance, uint32_t parameters);

void likelihood_add_tracks(struct likelihood *likelihood, const struct curve *curve,
                           const struct track_scores *scores, const struct gathered *gathered);

/* `rho` is that of all the spectrum's sequence. */
void likelihood_add_spectrum(struct likelihood *likelihood, const struct curve *curve,
                             const struct binned_spectrum *spectrum, double rho);

#endif
