#include "learn/mlp.h"
#include "simd/lanes.h"

enum { VECTORS = MLP_BLOCK / LANES, PARTIALS = 16 };
#define EACH_VECTOR _Pragma("GCC unroll 16") for (size_t v = 0; v < VECTORS; v++)

/* sum += the rows, each times its weight. */
INLINE void add_weighted(floats *sum, mlp_row *rows, size_t count, const float *weights,
                         size_t stride)
{
    for (size_t i = 0; i < count; i++) {
        floats weight = splat(weights[i * stride]);
        EACH_VECTOR sum[v] += weight * ((floats *)rows[i])[v];
    }
}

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

static void forward(const float *parameters, size_t inputs, size_t outputs, float least,
                    mlp_row *values)
{
    size_t j = 0;
    mlp_row *to = values + inputs;
    for (; j + TILE_UNITS <= outputs; j += TILE_UNITS)
        forward_units(parameters + j * (inputs + 1), inputs, TILE_UNITS, least, values, to + j);
    for (; j < outputs; j++)
        forward_units(parameters + j * (inputs + 1), inputs, 1, least, values, to + j);
}

/* Sixteen partial sums whatever the vectors' width, so that the order of addition is fixed. */
INLINE float dot(const float *a, const float *b)
{
    typedef float quad __attribute__((vector_size(16)));
    union {
        floats wide[PARTIALS / LANES];
        quad quads[PARTIALS / 4];
    } sums = {0};
    EACH_VECTOR sums.wide[v % (PARTIALS / LANES)] +=
        ((const floats *)a)[v] * ((const floats *)b)[v];
    quad total = (sums.quads[0] + sums.quads[2]) + (sums.quads[1] + sums.quads[3]);
    return (total[0] + total[2]) + (total[1] + total[3]);
}

static void gradient(size_t inputs, size_t outputs, mlp_row *values, mlp_row *derivatives,
                     float *sums)
{
    mlp_row ones;
    EACH_VECTOR((floats *)ones)[v] = splat(1);
    for (size_t j = 0; j < outputs; j++, sums += inputs + 1) {
        for (size_t i = 0; i < inputs; i++) sums[i] += dot(derivatives[inputs + j], values[i]);
        sums[inputs] += dot(derivatives[inputs + j], ones);
    }
}

static void backward(const float *parameters, size_t inputs, size_t outputs, mlp_row *values,
                     mlp_row *derivatives)
{
    for (size_t i = 0; i < inputs; i++) {
        floats sum[VECTORS] = {0};
        add_weighted(sum, derivatives + inputs, outputs, parameters + i, inputs + 1);
        EACH_VECTOR((ints *)derivatives[i])[v] = (ints)sum[v] & (((floats *)values[i])[v] > 0);
    }
}

const struct mlp_kernels ISA_NAME(mlp_kernels) = {forward, gradient, backward};
