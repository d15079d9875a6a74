/* The published Gamma-SMC as a filter model. Its constants are a flow field. */
#ifndef COALPIPE_TMRCA_FLOW_MODEL_H
#define COALPIPE_TMRCA_FLOW_MODEL_H

#include "tmrca/filter/model.h"

extern const struct filter_model flow_model;

/* Append the constants for the field in a file, or for the built-in one if `path` is NULL. */
int flow_constants(struct bytes *constants, const char *path);

#endif
