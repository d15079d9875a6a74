#include "analysis/scan/chances.h"

#include "stats/gamma.h"

uint32_t chance_learn(struct chances *chances, uint32_t index)
{
    double shape = shape_decode((uint8_t)(index / GRAINS));
    double mean = mean_decode(index % GRAINS * MEAN_GRAIN);
    double chance = isnan(mean) ? 0 : gamma_cdf(shape, shape * chances->threshold / mean);
    return chances->known[index] = 1 + (uint32_t)lround(RECENT_UNITS * chance);
}
