/* The hidden Markov model of a pair's TMRCA along a track. States are ranges of time, youngest
 * first. See coalpipe-methods(7). */
#ifndef COALPIPE_ANALYSIS_HISTORY_HMM_H
#define COALPIPE_ANALYSIS_HISTORY_HMM_H

#include "analysis/history/tracks.h"
#include "simd/isa.h"

enum { STATES = 32, TRACKS_AT_ONCE = 16, MOST_PARAMETERS = 84 };

/* The chance of going from state i to j in a step is stay[i] if they are the same,
 * down_from[i]·down_to[j] if j is younger, and up_from[i]·up_to[j] if it is older. */
struct hmm {
    float start[STATES], stay[STATES];
    float down_from[STATES], down_to[STATES], up_from[STATES], up_to[STATES];
    _Alignas(64) float emissions[STEP_CODES][STATES]; /* by step code, up to a factor for each */
};

/* What a track is expected to have of each state, given its data. Arrivals from younger states
 * follow from these. */
enum statistic {
    STAYS,
    LEAVES_DOWN,
    LEAVES_UP,
    ARRIVES_DOWN,
    FIRST,
    LAST,
    DIFFERENCES,
    EXPOSURE,
    STATISTICS
};

/* A track's score for a parameter is the sum of its statistics times their `derivatives`. */
struct hmm_pass {
    struct hmm hmm;
    uint32_t parameters;
    float derivatives[MOST_PARAMETERS][STATISTICS][STATES];
};

/* Score up to TRACKS_AT_ONCE tracks, the first being the longest, into scores[parameter][track].
 * `scratch` has (STATES + 2)·TRACKS_AT_ONCE floats for each of its steps. */
typedef void track_scorer(const struct hmm_pass *pass, const struct track *tracks, size_t count,
                          float *scratch, float (*scores)[TRACKS_AT_ONCE]);
ISA_DECLARE(track_scorer, score_tracks);

#endif
