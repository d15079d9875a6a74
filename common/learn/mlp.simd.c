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

static void forward(const float *parameters, size_t inputs, size_t outputs, float least,
                    mlp_row *values)
{
    for (size_t j = 0; j < outputs; j++, parameters += inputs + 1) {
        floats sum[VECTORS];
        EACH_VECTOR sum[v] = splat(parameters[inputs]);
        add_weighted(sum, values, inputs, parameters, 1);
        EACH_VECTOR((floats *)values[inputs + j])[v] = lanes_max(splat(least), sum[v]);
    }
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

static void gradient(size_t inputs, size_t outputs, mlp_row *values, mlp_row *slopes, float *sums)
{
    mlp_row ones;
    EACH_VECTOR((floats *)ones)[v] = splat(1);
    for (size_t j = 0; j < outputs; j++, sums += inputs + 1) {
        for (size_t i = 0; i < inputs; i++) sums[i] += dot(slopes[inputs + j], values[i]);
        sums[inputs] += dot(slopes[inputs + j], ones);
    }
}

static void backward(const float *parameters, size_t inputs, size_t outputs, mlp_row *values,
                     mlp_row *slopes)
{
    for (size_t i = 0; i < inputs; i++) {
        floats sum[VECTORS] = {0};
        add_weighted(sum, slopes + inputs, outputs, parameters + i, inputs + 1);
        EACH_VECTOR((ints *)slopes[i])[v] = (ints)sum[v] & (((floats *)values[i])[v] > 0);
    }
}

const struct mlp_kernels ISA_NAME(mlp_kernels) = {forward, gradient, backward};
