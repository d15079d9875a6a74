/* The scores of a sample of tracks: the derivatives of their weighted log-likelihood. */
#ifndef COALPIPE_ANALYSIS_HISTORY_SCORES_H
#define COALPIPE_ANALYSIS_HISTORY_SCORES_H

#include "analysis/history/smc.h"

/* Stretches of the genome that are taken as independent. Their number is halved when it is this. */
enum { MOST_BLOCKS = 512 };

struct track_scores {
    double of_block[MOST_BLOCKS][MOST_PARAMETERS];
    /* The weighted sum of the products of each track's scores. Under the model, that is how fast
     * the total score falls as the parameters rise. */
    double information[MOST_PARAMETERS][MOST_PARAMETERS];
    /* The same with each weight squared: the total's variance if tracks were independent. */
    double scatter[MOST_PARAMETERS][MOST_PARAMETERS];
    double total[MOST_PARAMETERS];
    double least_weight;
    double tracks, weight, steps; /* how many were scored; their weights; their weighted steps */
};

/* Put the longest first, as track_scores_find needs. */
void tracks_sort(struct tracks *tracks);

/* From a `share` of the tracks, as a lower quota would have chosen them. */
void track_scores_find(struct track_scores *scores, const struct hmm_pass *pass,
                       const struct tracks *tracks, double share, int threads);

#endif
