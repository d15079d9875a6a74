#include "fitting/backpropagation.h"

void mlp_initialise(const struct mlp *mlp, float *parameters, struct random *random)
{
    for (size_t layer = 0; layer < mlp->layers; layer++) {
        size_t inputs = mlp->widths[layer];
        double scale = sqrt(2.0 / (double)inputs) * (layer + 1 == mlp->layers ? 0.05 : 1);
        for (size_t i = 0; i < mlp_layer_parameters(mlp, layer); i++)
            *parameters++ = i % (inputs + 1) == inputs ? 0 : (float)(scale * random_normal(random));
    }
}

void mlp_convert_inputs(const struct mlp *mlp, float *parameters, const float *centre,
                        const float *scale, bool to_raw)
{
    size_t inputs = mlp->widths[0];
    for (size_t unit = 0; unit < mlp->widths[1]; unit++) {
        float *weights = parameters + unit * (inputs + 1);
        for (size_t f = 0; f < inputs; f++) {
            float raw = to_raw ? weights[f] * scale[f] : weights[f];
            weights[inputs] += (to_raw ? -raw : raw) * centre[f];
            weights[f] = to_raw ? raw : raw / scale[f];
        }
    }
}

void mlp_backward(const struct mlp *mlp, const float *parameters, mlp_row *values,
                  mlp_row *derivatives, float *gradient)
{
    const struct backward_kernels *kernels = ISA_SELECT(backward_kernels, isa_chosen());
    size_t row = mlp_first_output(mlp), at = mlp_parameters(mlp);
    for (size_t layer = mlp->layers; layer-- > 0;) {
        size_t inputs = mlp->widths[layer], outputs = mlp->widths[layer + 1];
        row -= inputs;
        at -= mlp_layer_parameters(mlp, layer);
        kernels->gradient(inputs, outputs, values + row, derivatives + row, gradient + at);
        if (layer)
            kernels->backward(parameters + at, inputs, outputs, values + row, derivatives + row);
    }
}
