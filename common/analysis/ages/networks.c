#include "analysis/ages/networks.h"

#include <string.h>

#include "base/embed.h"

const struct mlp AGE_NETWORK = {3, {AGE_FEATURES, 96, 64, AGE_OUTPUTS}};
const struct mlp POLARITY_NETWORK = {3, {GENOTYPE_FEATURES, 48, 32, 1}};

/* Little-endian floats, in the order of mlp.h. */
EMBED(ages_polarity, "common/analysis/ages/weights/polarity.f32");
EMBED(ages_gamma, "common/analysis/ages/weights/gamma.f32");
EMBED(ages_flow, "common/analysis/ages/weights/flow.f32");

/* The third number in cnn-tmrca's settings is 0 for the networks that refine the default filter. */
static bool refines_filter(const struct bytes *settings)
{
    uint32_t numbers[3];
    if (settings->size < sizeof numbers) return false;
    memcpy(numbers, settings->data, sizeof numbers);
    return numbers[2] == 0;
}

enum calibration calibration_of(const struct header *header)
{
    if (!strcmp(header->method, "gamma")) return FOR_GAMMA;
    if (!strcmp(header->method, "flow")) return FOR_FLOW;
    return !strcmp(header->method, "cnn") && refines_filter(&header->model) ? FOR_CNN
                                                                            : UNCALIBRATED;
}

const float *age_weights(enum calibration calibration)
{
    static const char *const weights[CALIBRATIONS] = {
        [FOR_GAMMA] = ages_gamma, [FOR_FLOW] = ages_flow, [FOR_CNN] = ages_gamma};
    return (const float *)weights[calibration];
}

const float *genotype_weights(void)
{
    return (const float *)ages_gamma;
}

const float *polarity_weights(void)
{
    return (const float *)ages_polarity;
}
