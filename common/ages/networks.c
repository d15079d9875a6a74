#include "ages/networks.h"

#include <string.h>

#include "base/embed.h"

const struct mlp AGE_NETWORK = {3, {AGE_FEATURES, 96, 64, AGE_OUTPUTS}};
const struct mlp POLARITY_NETWORK = {3, {GENOTYPE_FEATURES, 48, 32, 1}};

/* Little-endian floats, in the order of mlp.h. */
EMBED(ages_polarity, "common/ages/weights/polarity.f32");
EMBED(ages_gamma, "common/ages/weights/gamma.f32");

const float *age_weights(const char *method)
{
    if (!strcmp(method, "gamma")) return (const float *)ages_gamma;
    return NULL;
}

const float *genotype_weights(void)
{
    return (const float *)ages_gamma;
}

const float *polarity_weights(void)
{
    return (const float *)ages_polarity;
}
