/* The filter models that this release has. */
#ifndef COALPIPE_TMRCA_FILTERS_H
#define COALPIPE_TMRCA_FILTERS_H

#include "tmrca/filter/filter.h"

/* The names as --model takes them, in the order of filter_models, which ends in NULL. The first is
 * the default. */
#define FILTER_MODEL_NAMES "gamma|flow"
extern const struct filter_model *const filter_models[];

/* Open the model, with the constants, that made the checkpoints which `header` announces. */
int filter_resume(struct filter *filter, const struct header *header);

#endif
