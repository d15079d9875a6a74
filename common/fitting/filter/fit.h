/* Fitting the default filter's constants to simulations. */
#ifndef COALPIPE_FITTING_FILTER_FIT_H
#define COALPIPE_FITTING_FILTER_FIT_H

#include "fitting/filter/example.h"

struct fit_settings {
    int64_t seed, updates;
    double rate;
    int threads; /* they do not change the result */
};

/* Returns gamma_constant_count() constants, which the caller frees. */
float *gamma_fit(const struct example *examples, size_t count, const struct fit_settings *settings);

#endif
