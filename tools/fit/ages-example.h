/* One variant of known age, as ages-examples writes it and ages-train reads it. */
#ifndef COALPIPE_FIT_AGES_EXAMPLE_H
#define COALPIPE_FIT_AGES_EXAMPLE_H

#include "analysis/ages/features.h"

enum lesson { LESSON_AGE, LESSON_POLARITY };
#define LESSONS "age|polarity"

struct example {
    float features[AGE_FEATURES];
    struct prior_age prior;
    float prior_log_odds;
    float branch[2]; /* the ends of the branch on which the mutation fell, in 2·Ne generations */
    float derived;   /* 1 if the allele described is the derived one, else 0 */
    float count;
};

#endif
