/* Starting a small dense network, and the gradient of a loss by its parameters. */
#ifndef COALPIPE_FITTING_BACKPROPAGATION_H
#define COALPIPE_FITTING_BACKPROPAGATION_H

#include <stdbool.h>

#include "base/random.h"
#include "learn/mlp.h"

/* He's initialisation, with the last layer small so that outputs start near 0. */
void mlp_initialise(const struct mlp *mlp, float *parameters, struct random *random);

/* Training sees each input as (x - centre) * scale, and a shipped network as x. Convert the first
 * layer from the one to the other, or back. */
void mlp_convert_inputs(const struct mlp *mlp, float *parameters, const float *centre,
                        const float *scale, bool to_raw);

/* After mlp_forward, add the loss's gradient to `gradient`. `derivatives` is shaped like `values`;
 * the caller puts the loss's derivatives in its output rows (0 for unused examples, whose inputs
 * must be finite), and the rest is scratch. */
void mlp_backward(const struct mlp *mlp, const float *parameters, mlp_row *values,
                  mlp_row *derivatives, float *gradient);

/* One layer, from `inputs` rows to the `outputs` rows that follow them. */
struct backward_kernels {
    void (*gradient)(size_t inputs, size_t outputs, mlp_row *values, mlp_row *derivatives,
                     float *gradient);
    void (*backward)(const float *parameters, size_t inputs, size_t outputs, mlp_row *values,
                     mlp_row *derivatives);
};
ISA_DECLARE(const struct backward_kernels, backward_kernels);

#endif
