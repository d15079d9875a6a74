#include "analysis/arg/networks.h"

#include <math.h>

#include "base/embed.h"
#include "popgen/history.h"

const struct mlp LINK_NETWORK = {3, {LINK_FEATURES, 64, 32, LINK_OUTPUTS}};
const struct mlp TIME_NETWORK = {3, {TIME_FEATURES, 24, 12, 1}};

/* Little-endian floats, in the order of mlp.h. */
EMBED(arg_links, "common/analysis/arg/weights/links.f32");
EMBED(arg_times, "common/analysis/arg/weights/times.f32");

struct time_scale *clade_time_scales(const struct header *header, uint32_t leaves)
{
    const double fractions[TIME_SCALES] = {0.5, 0.125};
    struct time_scale *time_scales = NEW(struct time_scale, leaves + 1);
    for (int k = 0; k < TIME_SCALES; k++) {
        struct clock clock = {.sizes = header_sizes(header)};
        for (uint32_t size = 1; size <= leaves; size++) {
            double time = fractions[k] * size / leaves;
            time_scales[size].logs[k] =
                (float)log(clock_generations(&clock, time) / (2 * header->ne * time));
        }
    }
    return time_scales;
}

const float *link_weights(void)
{
    return (const float *)arg_links;
}

const float *time_weights(void)
{
    return (const float *)arg_times;
}
