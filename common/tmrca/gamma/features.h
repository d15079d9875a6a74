/* The features from which the filter's coefficients are worked out. They describe the sample and
 * the population, never a pair, and reach at most WIDE_WINDOW steps to either side. */
#ifndef COALPIPE_TMRCA_GAMMA_FEATURES_H
#define COALPIPE_TMRCA_GAMMA_FEATURES_H

#include "simd/isa.h"
#include "tmrca/filter/steps.h"
#include "tmrca/gamma/terms.h"

enum { WIDE_WINDOW = 200 };
enum { HISTORY_FEATURES = 6, CONTEXT_FEATURES = 12 + HISTORY_FEATURES };
enum { SITE_FEATURES = 12, ENTRY_FEATURES = 15 };

struct step_features {
    float context[CONTEXT_FEATURES];         /* shared with its sites */
    float entry[DIRECTIONS][ENTRY_FEATURES]; /* as each pass comes upon it */
    float rho[DIRECTIONS];                   /* from the step before, in that pass */
    float theta;                             /* of its callable sequence */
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
