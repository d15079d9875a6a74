#include "filter/model.h"

#include "flow/model.h"
#include "gamma/plan.h"

const struct filter_model *const filter_models[] = {&gamma_model, &flow_model, NULL};
