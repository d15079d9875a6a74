/* Fitting a flat array of parameters with Adam (Kingma and Ba 2015), and saving the result. */
#ifndef COALPIPE_FITTING_ADAM_H
#define COALPIPE_FITTING_ADAM_H

#include <stddef.h>

struct adam {
    size_t count, steps_done, steps;
    double peak_rate;
    double usual_norm; /* of recent gradients */
    float *first, *second;
};

/* The rate climbs to `peak_rate` over the first 2% of `steps`, then falls along a cosine. */
struct adam adam_new(size_t count, size_t steps, double peak_rate);
void adam_free(struct adam *adam);

/* Take a step, and zero `gradient`. One far larger than is usual is scaled down, and one that is
 * not finite is dropped. */
void adam_step(struct adam *adam, float *parameters, float *gradient);

#endif
