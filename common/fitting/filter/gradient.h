/* The loss of the default filter over a window of steps, and its gradient by the constants. */
#ifndef COALPIPE_FITTING_FILTER_GRADIENT_H
#define COALPIPE_FITTING_FILTER_GRADIENT_H

#include "fitting/filter/example.h"

enum { WINDOW_STEPS = 768 };

struct window {
    const struct example *example;
    uint32_t first, count;
    bool forward_only; /* as for gsmc-forward --densities */
};

/* Room to work in, for one thread. Make them all from one. */
struct workspace *workspace_new(void);
void workspace_free(struct workspace *work);

/* Returns the mean loss at a pair and point, and adds its gradient to `gradient`. */
typedef double window_gradient_fn(struct workspace *work, const float *constants,
                                  struct window window, float *gradient);
ISA_DECLARE(window_gradient_fn, window_gradient);

#endif
