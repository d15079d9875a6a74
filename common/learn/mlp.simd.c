#include "learn/mlp.h"
#include "simd/lanes.h"

enum { VECTORS = MLP_BLOCK / LANES };

/* A tile is some units by some vectors of examples: as many sums as the registers hold. */
enum { TILE_UNITS = 4, TILE_VECTORS = LANES == 16 ? 4 : 2 };
#define EACH_IN_TILE                                                                               \
    _Pragma("GCC unroll 4") for (size_t j = 0; j < units; j++)                                     \
        _Pragma("GCC unroll 4") for (size_t v = 0; v < TILE_VECTORS; v++)

INLINE void forward_units(const float *parameters, size_t inputs, size_t units, float least,
                          mlp_row *from, mlp_row *to)
{
    for (size_t first = 0; first < VECTORS; first += TILE_VECTORS) {
        floats sum[TILE_UNITS][TILE_VECTORS];
        EACH_IN_TILE sum[j][v] = splat(parameters[j * (inputs + 1) + inputs]);
        for (size_t i = 0; i < inputs; i++) {
            const floats *examples = (const floats *)from[i] + first;
            EACH_IN_TILE sum[j][v] += splat(parameters[j * (inputs + 1) + i]) * examples[v];
        }
        EACH_IN_TILE((floats *)to[j])[first + v] = lanes_max(splat(least), sum[j][v]);
    }
}

void ISA_NAME(mlp_layer)(const float *parameters, size_t inputs, size_t outputs, float least,
                         mlp_row *values)
{
    size_t j = 0;
    mlp_row *to = values + inputs;
    for (; j + TILE_UNITS <= outputs; j += TILE_UNITS)
        forward_units(parameters + j * (inputs + 1), inputs, TILE_UNITS, least, values, to + j);
    for (; j < outputs; j++)
        forward_units(parameters + j * (inputs + 1), inputs, 1, least, values, to + j);
}
