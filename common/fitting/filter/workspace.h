/* What backpropagation through a window keeps. Steps and sites count from the window's first. */
#ifndef COALPIPE_FITTING_FILTER_WORKSPACE_H
#define COALPIPE_FITTING_FILTER_WORKSPACE_H

#include "fitting/filter/formulas.h"
#include "fitting/filter/gradient.h"
#include "tmrca/gamma/coefficients.h"

enum { BELIEF_ROWS = 2 }; /* α and β, in the order of their rest and of their evidence */

struct step_rows {
    mlp_row evidence[SITE_TERMS];
    mlp_row entering[DIRECTIONS][BELIEF_ROWS];
};

struct workspace {
    struct pass_formula pass;
    struct loss_formula loss;
    struct step_rows values[WINDOW_STEPS], derivatives[WINDOW_STEPS];
    struct step_coefficients steps[WINDOW_STEPS], step_derivatives[WINDOW_STEPS];

    const struct graph_kernels *kernels;
    struct site_coefficients *sites, *site_derivatives;
    mlp_row *step_units, *site_units, *unit_derivatives;
    size_t site_room;
};

void workspace_reserve(struct workspace *work, size_t sites);

#endif
