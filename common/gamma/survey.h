/* The features from which the filter's coefficients are worked out. They describe the sample and
 * the population, never a pair, and reach at most WIDE_WINDOW steps to either side. */
#ifndef COALPIPE_GAMMA_SURVEY_H
#define COALPIPE_GAMMA_SURVEY_H

#include "gamma/steps.h"
#include "simd/isa.h"

enum direction { FORWARD, BACKWARD, DIRECTIONS };
enum { WIDE_WINDOW = 200 };
enum { HISTORY_FEATURES = 6, CONTEXT_FEATURES = 12 + HISTORY_FEATURES };
enum { SITE_FEATURES = 12, ENTRY_FEATURES = 15 };

struct step_survey {
    float context[CONTEXT_FEATURES];         /* shared with its sites */
    float entry[DIRECTIONS][ENTRY_FEATURES]; /* as each pass comes upon it */
    float rho[DIRECTIONS];                   /* from the step before, in that pass */
    float theta;                             /* of its callable sequence */
};

struct site_survey {
    float features[SITE_FEATURES];
    uint32_t step;
};

struct survey {
    struct step_survey *steps;
    struct site_survey *sites;
};

struct survey survey_chunk(const struct header *header, const struct chunk *chunk,
                           const struct steps *steps, enum isa isa);
void survey_free(struct survey *survey);

#endif
