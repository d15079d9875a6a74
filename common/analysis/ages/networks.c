#include "analysis/ages/networks.h"

#include <stdio.h>
#include <string.h>

#include <libdeflate.h>

#include "base/embed.h"

const struct mlp AGE_NETWORK = {3, {AGE_FEATURES, 112, 64, AGE_OUTPUTS}};
const struct mlp POLARITY_NETWORK = {3, {GENOTYPE_FEATURES, 48, 32, 1}};

/* Little-endian floats, in the order of mlp.h. */
EMBED(ages_polarity, "common/analysis/ages/weights/polarity.f32");
EMBED(ages_gamma, "common/analysis/ages/weights/gamma.f32");
EMBED(ages_flow, "common/analysis/ages/weights/flow.f32");
EMBED(ages_array, "common/analysis/ages/weights/array.f32");
/* The CRC-32 of each set of the filter's constants whose TMRCAs gamma.f32 was fitted to. */
EMBED(ages_constants, "common/analysis/ages/weights/gamma.txt");

/* The third number in cnn-tmrca's settings says what the network reads. */
static enum calibration calibration_of_network(const struct bytes *settings)
{
    static const enum calibration by_inputs[] = {FOR_CNN, FOR_ARRAY};
    uint32_t numbers[3];
    if (settings->size < sizeof numbers) return UNCALIBRATED;
    memcpy(numbers, settings->data, sizeof numbers);
    return numbers[2] < COUNT_OF(by_inputs) ? by_inputs[numbers[2]] : UNCALIBRATED;
}

struct provenance provenance_of(const struct header *header)
{
    if (!strcmp(header->method, "gamma"))
        return (struct provenance){FOR_GAMMA,
                                   libdeflate_crc32(0, header->model.data, header->model.size)};
    if (!strcmp(header->method, "cnn"))
        return (struct provenance){calibration_of_network(&header->model), 0};
    return (struct provenance){strcmp(header->method, "flow") ? UNCALIBRATED : FOR_FLOW, 0};
}

const float *age_weights(enum calibration calibration)
{
    static const char *const weights[CALIBRATIONS] = {[FOR_GAMMA] = ages_gamma,
                                                      [FOR_FLOW] = ages_flow,
                                                      [FOR_CNN] = ages_gamma,
                                                      [FOR_ARRAY] = ages_array};
    return (const float *)weights[calibration];
}

bool is_calibrated(struct provenance provenance)
{
    char digits[16];
    snprintf(digits, sizeof digits, "%08x", provenance.constants);
    return provenance.calibration == FOR_GAMMA ? strstr(ages_constants, digits) != NULL
                                               : provenance.calibration != UNCALIBRATED;
}

const float *polarity_weights(void)
{
    return (const float *)ages_polarity;
}
