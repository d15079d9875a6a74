/* A small dense network: ReLU between layers, and a linear output. It works on MLP_BLOCK examples
 * at once, and gives the same bits on every instruction set.
 *
 * Values live in one array of mlp_units() rows, `float (*values)[MLP_BLOCK]`: the inputs first,
 * then each layer's units, with the outputs last, from row mlp_first_output(). Parameters are one
 * flat array: for each unit of each layer, its weights and then its bias. */
#ifndef COALPIPE_LEARN_MLP_H
#define COALPIPE_LEARN_MLP_H

#include <stddef.h>

#include "base/random.h"
#include "simd/isa.h"

enum { MLP_BLOCK = 64, MLP_MOST_LAYERS = 6 };

/* For example {3, {20, 64, 64, 2}}: 20 inputs, two hidden layers and 2 outputs. */
struct mlp {
    size_t layers;
    size_t widths[MLP_MOST_LAYERS + 1];
};

typedef float mlp_row[MLP_BLOCK];

size_t mlp_parameters(const struct mlp *mlp);
size_t mlp_units(const struct mlp *mlp);
size_t mlp_first_output(const struct mlp *mlp);

/* He's initialisation, with the last layer small so that outputs start near 0. */
void mlp_initialise(const struct mlp *mlp, float *parameters, struct random *random);

/* Fill in `values` from its input rows. */
void mlp_forward(const struct mlp *mlp, const float *parameters, mlp_row *values);

/* After mlp_forward, add the loss's gradient to `gradient`. `derivatives` is shaped like `values`;
 * the caller puts the loss's derivatives in its output rows (0 for unused examples, whose inputs
 * must be finite), and the rest is scratch. */
void mlp_backward(const struct mlp *mlp, const float *parameters, mlp_row *values,
                  mlp_row *derivatives, float *gradient);

/* One layer, from `inputs` rows to the `outputs` rows that follow them. */
struct mlp_kernels {
    void (*forward)(const float *parameters, size_t inputs, size_t outputs, float least,
                    mlp_row *values);
    void (*gradient)(size_t inputs, size_t outputs, mlp_row *values, mlp_row *derivatives,
                     float *gradient);
    void (*backward)(const float *parameters, size_t inputs, size_t outputs, mlp_row *values,
                     mlp_row *derivatives);
};
ISA_DECLARE(const struct mlp_kernels, mlp_kernels);

#endif
