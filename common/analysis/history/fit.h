/* Fitting a curve: its posterior mean and covariance, and the span that the data speak of. */
#ifndef COALPIPE_ANALYSIS_HISTORY_FIT_H
#define COALPIPE_ANALYSIS_HISTORY_FIT_H

#include "analysis/history/curve.h"

/* Of pairing `number`. A curve across groups needs theirs to be fitted first. */
void curve_fit(struct curve *curves, uint32_t number, const struct gathered *gathered, int threads);

#endif
