#include "learn/mlp.h"

#include <math.h>

size_t mlp_layer_parameters(const struct mlp *mlp, size_t layer)
{
    return (mlp->widths[layer] + 1) * mlp->widths[layer + 1];
}

size_t mlp_parameters(const struct mlp *mlp)
{
    size_t count = 0;
    for (size_t layer = 0; layer < mlp->layers; layer++) count += mlp_layer_parameters(mlp, layer);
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

void mlp_forward(const struct mlp *mlp, const float *parameters, mlp_row *values)
{
    for (size_t layer = 0; layer < mlp->layers; layer++) {
        float least = layer + 1 == mlp->layers ? -INFINITY : 0;
        ISA_SELECT(mlp_layer, isa_chosen())
        (parameters, mlp->widths[layer], mlp->widths[layer + 1], least, values);
        parameters += mlp_layer_parameters(mlp, layer);
        values += mlp->widths[layer];
    }
}
