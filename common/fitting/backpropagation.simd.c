#include "fitting/backpropagation.h"

#include "base/memory.h"
#include "simd/lanes.h"

enum { VECTORS = MLP_BLOCK / LANES, TILE_UNITS = 8 };
/* NOLINTBEGIN(bugprone-macro-parentheses): a declarator */
#define EACH(index, count) _Pragma("GCC unroll 16") for (size_t index = 0; index < (count); index++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A lane is one of the inputs from `first`, or the bias, so examples are summed in their order. */
static void gradient(size_t inputs, size_t outputs, mlp_row *values, mlp_row *derivatives,
                     float *sums)
{
    for (size_t first = 0; first <= inputs; first += LANES) {
        words examples[MLP_BLOCK];
        for (size_t v = 0; v < VECTORS; v++) {
            EACH(i, LANES)
            examples[v * LANES + i] =
                first + i < inputs ? ((words *)values[first + i])[v] : (words)splat(1);
            lanes_transpose(examples + v * LANES);
        }
        for (size_t unit = 0; unit < outputs; unit += TILE_UNITS) {
            floats tile[TILE_UNITS] = {0};
            const float *rows[TILE_UNITS];
            EACH(j, TILE_UNITS) rows[j] = derivatives[inputs + MIN(unit + j, outputs - 1)];
            for (size_t e = 0; e < MLP_BLOCK; e++)
                EACH(j, TILE_UNITS) tile[j] += splat(rows[j][e]) * (floats)examples[e];
            for (size_t j = 0; j < MIN(TILE_UNITS, outputs - unit); j++) {
                float *to = sums + (unit + j) * (inputs + 1) + first;
                if (first + LANES <= inputs + 1)
                    *(floats *)to += tile[j];
                else
                    for (size_t i = 0; first + i <= inputs; i++) to[i] += tile[j][i];
            }
        }
    }
}

static void backward(const float *parameters, size_t inputs, size_t outputs, mlp_row *values,
                     mlp_row *derivatives)
{
    for (size_t i = 0; i < inputs; i++) {
        floats sum[VECTORS] = {0};
        for (size_t j = 0; j < outputs; j++) {
            floats weight = splat(parameters[j * (inputs + 1) + i]);
            EACH(v, VECTORS) sum[v] += weight * ((floats *)derivatives[inputs + j])[v];
        }
        EACH(v, VECTORS)((ints *)derivatives[i])[v] = (ints)sum[v] & (((floats *)values[i])[v] > 0);
    }
}

const struct backward_kernels ISA_NAME(backward_kernels) = {gradient, backward};
