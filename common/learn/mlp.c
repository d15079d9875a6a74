#include "learn/mlp.h"

#include <pthread.h>

static const struct mlp_kernels *chosen_kernels;

static void choose_kernels(void)
{
    enum isa isa = isa_chosen();
    chosen_kernels = ISA_SELECT(mlp_kernels, isa);
}

static const struct mlp_kernels *kernels(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_kernels);
    return chosen_kernels;
}

static size_t layer_parameters(const struct mlp *mlp, size_t layer)
{
    return (mlp->widths[layer] + 1) * mlp->widths[layer + 1];
}

size_t mlp_parameters(const struct mlp *mlp)
{
    size_t count = 0;
    for (size_t layer = 0; layer < mlp->layers; layer++) count += layer_parameters(mlp, layer);
    return count;
}

size_t mlp_first_output(const struct mlp *mlp)
{
    size_t count = 0;
    for (size_t layer = 0; layer < mlp->layers; layer++) count += mlp->widths[layer];
    return count;
}

size_t mlp_units(const struct mlp *mlp)
{
    return mlp_first_output(mlp) + mlp->widths[mlp->layers];
}

void mlp_initialise(const struct mlp *mlp, float *parameters, struct random *random)
{
    for (size_t layer = 0; layer < mlp->layers; layer++) {
        size_t inputs = mlp->widths[layer];
        double scale = sqrt(2.0 / (double)inputs) * (layer + 1 == mlp->layers ? 0.05 : 1);
        for (size_t i = 0; i < layer_parameters(mlp, layer); i++)
            *parameters++ = i % (inputs + 1) == inputs ? 0 : (float)(scale * random_normal(random));
    }
}

void mlp_forward(const struct mlp *mlp, const float *parameters, mlp_row *values)
{
    for (size_t layer = 0; layer < mlp->layers; layer++) {
        float least = layer + 1 == mlp->layers ? -INFINITY : 0;
        kernels()->forward(parameters, mlp->widths[layer], mlp->widths[layer + 1], least, values);
        parameters += layer_parameters(mlp, layer);
        values += mlp->widths[layer];
    }
}

void mlp_backward(const struct mlp *mlp, const float *parameters, mlp_row *values,
                  mlp_row *derivatives, float *gradient)
{
    size_t row = mlp_first_output(mlp), at = mlp_parameters(mlp);
    for (size_t layer = mlp->layers; layer-- > 0;) {
        size_t inputs = mlp->widths[layer], outputs = mlp->widths[layer + 1];
        row -= inputs;
        at -= layer_parameters(mlp, layer);
        kernels()->gradient(inputs, outputs, values + row, derivatives + row, gradient + at);
        if (layer)
            kernels()->backward(parameters + at, inputs, outputs, values + row, derivatives + row);
    }
}
