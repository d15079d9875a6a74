/* Coming near the fit from a start that may be far off, where scoring would crawl or stray. */
#ifndef COALPIPE_ANALYSIS_HISTORY_APPROACH_H
#define COALPIPE_ANALYSIS_HISTORY_APPROACH_H

#include "analysis/history/curve.h"

/* `pass` and `scores` are scratch. */
void curve_approach(struct curve *curve, const struct tracks *tracks, struct hmm_pass *pass,
                    struct track_scores *scores, int threads);

#endif
