/* A small dense network: ReLU between layers, and a linear output. It works on MLP_BLOCK examples
 * at once, and gives the same bits on every instruction set.
 *
 * Values live in one array of mlp_units() rows, `float (*values)[MLP_BLOCK]`: the inputs first,
 * then each layer's units, with the outputs last, from row mlp_first_output(). Parameters are one
 * flat array: for each unit of each layer, its weights and then its bias. */
#ifndef COALPIPE_LEARN_MLP_H
#define COALPIPE_LEARN_MLP_H

#include <stddef.h>

#include "simd/isa.h"

enum { MLP_BLOCK = 64, MLP_MOST_LAYERS = 6 };

/* For example {3, {20, 64, 64, 2}}: 20 inputs, two hidden layers and 2 outputs. */
struct mlp {
    size_t layers;
    size_t widths[MLP_MOST_LAYERS + 1];
};

typedef float mlp_row[MLP_BLOCK];

size_t mlp_layer_parameters(const struct mlp *mlp, size_t layer);
size_t mlp_parameters(const struct mlp *mlp);
size_t mlp_units(const struct mlp *mlp);
size_t mlp_first_output(const struct mlp *mlp);

/* Fill in `values` from its input rows. */
void mlp_forward(const struct mlp *mlp, const float *parameters, mlp_row *values);

/* One layer, from `inputs` rows to the `outputs` rows that follow them. */
typedef void mlp_layer_fn(const float *parameters, size_t inputs, size_t outputs, float least,
                          mlp_row *values);
ISA_DECLARE(mlp_layer_fn, mlp_layer);

#endif
