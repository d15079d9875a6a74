/* Computing a flow field. Whatever calls this must link Arb. */
#ifndef COALPIPE_TMRCA_FLOW_PROJECT_H
#define COALPIPE_TMRCA_FLOW_PROJECT_H

#include <stddef.h>

#include "tmrca/flow/field.h"

/* From `start` on, in units of 2 Ne generations, the population's size is `size` times Ne. */
struct flow_epoch {
    double start, size;
};

/* The first epoch starts at 0. */
struct flow_history {
    const struct flow_epoch *epochs;
    size_t count;
};

/* The flow at one gamma density: the least-squares projection, over all times, of the density's
 * change on its derivatives by log shape and log rate. Good to about 1e-9 of the mean. */
int flow_project(const struct flow_history *history, double mean, double cv,
                 struct flow_vector *flow);

/* Allocate and fill the vectors of a field whose axes are set. */
int flow_field_compute(struct flow_field *field, const struct flow_history *history, int threads);

#endif
