/* The flow field of Gamma-SMC (Schweiger and Durbin 2023): how recombination moves a gamma density
 * of the TMRCA, per unit of rho, on a grid of the density's mean and coefficient of variation (CV).
 * Time is in units of 2 Ne generations. As published, rates are twice those of the SMC'. */
#ifndef COALPIPE_TMRCA_FLOW_FIELD_H
#define COALPIPE_TMRCA_FLOW_FIELD_H

#include <stddef.h>

#include "base/output.h"

enum { FLOW_MOST_STEPS = 128 };

/* `steps` values from `min` to `max`, evenly spaced in logs. */
struct flow_axis {
    double min, max;
    size_t steps;
};

/* Rates of change of log10 mean and log10 CV. */
struct flow_vector {
    float mean, cv;
};

struct flow_field {
    struct flow_axis mean, cv;
    struct flow_vector *vectors; /* [mean.steps][cv.steps] */
};

double flow_axis_value(const struct flow_axis *axis, size_t step);

/* Why a field cannot have this grid, or NULL. */
const char *flow_grid_fault(const struct flow_field *field);

/* A field as a list of numbers, in the order of the published text layout: the minimum, maximum
 * and steps of each axis, then the matrix for the mean and that for the CV. */
int flow_field_from_numbers(struct flow_field *field, const double *numbers, size_t count,
                            const char *name);

/* The numbers in a file, or in the built-in field if `path` is NULL. The caller frees them. */
int flow_field_read_numbers(const char *path, double **numbers, size_t *count);

int flow_field_read(struct flow_field *field, const char *path);
void flow_field_write(const struct flow_field *field, struct output *out);
void flow_field_free(struct flow_field *field);

#endif
