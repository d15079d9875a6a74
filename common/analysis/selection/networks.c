#include "analysis/selection/networks.h"

#include "base/embed.h"

const struct mlp SWEEP_NETWORK = {3, {SWEEP_FEATURES, 48, 32, SWEEP_OUTPUTS}};
const struct mlp VARIANT_NULL_NETWORK = {3, {CIRCUMSTANCES, 32, 24, NULL_QUANTILES}};

EMBED(selection_sweep, "common/analysis/selection/weights/sweep.f32");
EMBED(selection_null, "common/analysis/selection/weights/null.f32");

const float *sweep_weights(void)
{
    return (const float *)selection_sweep;
}

const float *variant_null_weights(void)
{
    return (const float *)selection_null;
}
