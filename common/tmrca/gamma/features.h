/* The features from which the filter's coefficients are worked out. They describe the sample and
 * the population, never a pair, and reach at most WIDE_WINDOW steps to either side. A new one goes
 * last in its list; see constants.c. */
#ifndef COALPIPE_TMRCA_GAMMA_FEATURES_H
#define COALPIPE_TMRCA_GAMMA_FEATURES_H

#include "simd/isa.h"
#include "tmrca/filter/steps.h"
#include "tmrca/gamma/terms.h"

enum { WIDE_WINDOW = 200 };

/* Of a window of steps. The first two are estimates of θ, over the header's. */
enum { WINDOW_DIVERSITY, WINDOW_WATTERSON, WINDOW_RHO_PER_THETA, WINDOW_FEATURES };
enum { WINDOWS_AROUND = 3, HISTORY_FEATURES = 6 };

/* Shared by a step and its sites. */
enum context_feature {
    CONTEXT_WINDOWS,
    CONTEXT_SINGLETONS = WINDOWS_AROUND * WINDOW_FEATURES, /* in the widest, as are the next two */
    CONTEXT_CALLABLE,
    CONTEXT_HAPLOTYPES,
    CONTEXT_HISTORY, /* the rate of coalescence up to each of several times */
    CONTEXT_LATEST_HISTORY = CONTEXT_HISTORY + HISTORY_FEATURES,
    CONTEXT_LOST_SINGLETONS,
    CONTEXT_LOST_COUNT,
    CONTEXT_LOST_FREQUENCY,
    CONTEXT_MISSING,
    CONTEXT_SHORTNESS, /* of the widest window */
    CONTEXT_SAMPLE_AGE,
    CONTEXT_FEATURES
};

/* Of the way between a step and its neighbour on one side. */
enum { SIDE_RHO, SIDE_FAR_RHO, SIDE_BREAKS, SIDE_BROAD_BREAKS, SIDE_DIVERSITY, SIDE_FEATURES };

/* Of a step, as a pass comes upon it. */
enum entry_feature {
    ENTRY_BEHIND,
    ENTRY_AHEAD = SIDE_FEATURES,
    ENTRY_THETA = 2 * SIDE_FEATURES,
    ENTRY_LENGTH,
    ENTRY_DIVERSITY,
    ENTRY_WATTERSON,
    ENTRY_LAST_DIVERSITY,
    ENTRY_FEATURES
};

enum site_feature {
    SITE_LOG_FREQUENCY,
    SITE_LOG_REST,
    SITE_FREQUENCY,
    SITE_RARITY,
    SITE_UNPOLARISED,
    SITE_UNPOLARISED_FREQUENCY,
    SITE_TWINS, /* these five are as in struct linkage */
    SITE_INSIDE,
    SITE_OUTSIDE,
    SITE_CONFLICTS,
    SITE_NEAR_CONFLICTS,
    SITE_RHO,
    SITE_MISSING,
    SITE_DOUBT, /* of its given ancestral allele */
    SITE_FEATURES
};

struct step_features {
    float context[CONTEXT_FEATURES];
    float entry[DIRECTIONS][ENTRY_FEATURES];
    float rho[DIRECTIONS]; /* from the step before, in that pass */
    float theta;           /* of its callable sequence */
    bool in_gap;           /* it lies far from any */
};

struct site_features {
    float features[SITE_FEATURES];
    uint32_t step;
};

struct features {
    struct step_features *steps;
    struct site_features *sites;
};

struct features features_of(const struct header *header, const struct chunk *chunk,
                            const struct steps *steps, enum isa isa);
void features_free(struct features *features);

#endif
