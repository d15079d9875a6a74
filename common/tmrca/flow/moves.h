/* What one segment does to the densities of a batch's pairs. For kernel.simd.c alone. */
#ifndef COALPIPE_TMRCA_FLOW_MOVES_H
#define COALPIPE_TMRCA_FLOW_MOVES_H

#include <math.h>

#include "stream/batch.h"
#include "tmrca/flow/skip.h"

#include "simd/lanes.h"

/* A float for each pair. Only the first `vectors` vectors are worked on. */
union by_pair {
    _Alignas(64) float of[BATCH_PAIRS];
    floats vector[BATCH_PAIRS / LANES];
};

/* Gamma densities of the TMRCA, in units of 2·Ne generations. */
struct densities {
    union by_pair shape, rate;
};

enum { MANTISSA_BITS = 23 };

/* NaN gives `least`. */
INLINE floats clamped(floats value, float least, float most)
{
    return lanes_min(lanes_max(value, splat(least)), splat(most));
}

/* c0 + c1 x + c2 x^2 */
INLINE floats quadratic(floats x, float c0, float c1, float c2)
{
    return lanes_fma(lanes_fma(splat(c2), x, splat(c1)), x, splat(c0));
}

/* Within 0.0004. The quartic in the mantissa has the logarithm's value and slope at 1 and 2, and
 * its value at 1.5. */
INLINE floats near_log2(floats x)
{
    const words fraction = (words)x & ((1 << MANTISSA_BITS) - 1);
    floats f = (floats)(fraction | (words)splat(1)) - 1;
    floats linear = __builtin_convertvector((ints)((words)x - (words)splat(1)), floats);
    floats bend = lanes_fma(-f, f, f) * quadratic(f, 0.442695F, -0.247337F, 0.083294F);
    return lanes_fma(linear, splat(1.0F / (1 << MANTISSA_BITS)), bend);
}

/* 2^(scale x), by Taylor's series about the nearest integer: within 0.08%, and far closer for a
 * small change. Adding `rounder` leaves that integer in the lowest bits. */
INLINE floats near_exp2(floats x, float scale)
{
    const float rounder = 3 << (MANTISSA_BITS - 1), ln2 = (float)M_LN2;
    floats shifted = lanes_fma(x, splat(scale), splat(rounder));
    floats rest = lanes_fma(x, splat(scale), rounder - shifted);
    floats slope = quadratic(rest, ln2, ln2 * ln2 / 2, ln2 * ln2 * ln2 / 6);
    return (floats)((words)lanes_fma(slope, rest, splat(1)) + ((words)shifted << MANTISSA_BITS));
}

/* Within each four lanes, the zips interleave the low or the high halves of two vectors. */
#ifdef __x86_64__
#define SQUARE_ROOTS X86(sqrt_ps)
#define ZIP_LOW X86(unpacklo_ps)
#define ZIP_HIGH X86(unpackhi_ps)
#else
#define SQUARE_ROOTS vsqrtq_f32
#define ZIP_LOW vzip1q_f32
#define ZIP_HIGH vzip2q_f32
#endif

/* Emit at the sites, then clip to the grid and to the prior's entropy, as skip.c does. Here and
 * below, short loops let the processor overlap the vectors' long chains. */
INLINE void observe(const struct skip_tables *tables, const union by_pair *differs,
                    struct densities *now, size_t vectors)
{
    const float least = 1 / tables->most_mean, most = 1 / tables->least_mean;
    const float most_shape = tables->most_shape;
    union by_pair inverse_mean;
    for (size_t v = 0; v < vectors; v++) {
        now->shape.vector[v] += differs->vector[v];
        inverse_mean.vector[v] = clamped(now->rate.vector[v] / now->shape.vector[v], least, most);
    }
    for (size_t v = 0; v < vectors; v++) {
        floats inverse = inverse_mean.vector[v], square = inverse * inverse;
        floats w = SQUARE_ROOTS(lanes_max(1 - square, splat(0)));
        floats rise = quadratic(w, (float)ENTROPY_P1, (float)ENTROPY_P2, (float)ENTROPY_P3);
        floats limit = lanes_fma(rise, w, splat(1)) / square;
        floats shape = clamped(lanes_max(now->shape.vector[v], limit), 1, most_shape);
        now->shape.vector[v] = shape;
        now->rate.vector[v] = shape * inverse;
    }
}

/* The cell that holds each density, and the place in it. */
struct places {
    union by_pair x, y;
    _Alignas(64) uint32_t offset[BATCH_PAIRS]; /* in bytes */
};

/* Replace a logarithm by the place in its cell, and return the cell. */
INLINE ints locate_on(struct skip_axis axis, floats *value)
{
    floats place = clamped(lanes_fma(*value, splat(axis.scale), splat(axis.origin)), 0, axis.last);
    ints cell = __builtin_convertvector(place, ints);
    *value = place - __builtin_convertvector(cell, floats);
    return cell;
}

INLINE void locate(const struct skip_tables *tables, const struct densities *now,
                   struct places *places, size_t vectors)
{
    const struct skip_axis mean = tables->mean, shape = tables->shape;
    const int32_t columns = (int32_t)tables->columns, size = sizeof(struct skip_cell);
    for (size_t v = 0; v < vectors; v++) {
        places->y.vector[v] = near_log2(now->shape.vector[v]);
        places->x.vector[v] = places->y.vector[v] - near_log2(now->rate.vector[v]);
    }
    for (size_t v = 0; v < vectors; v++) {
        ints row = locate_on(mean, &places->x.vector[v]);
        ints column = locate_on(shape, &places->y.vector[v]);
        ((ints *)places->offset)[v] = (row * columns + column) * size;
    }
}

/* Vector gathers are slow on most processors. So each pair reads its cell as two short vectors, and
 * the four terms that come of them are transposed. */
INLINE void look_up(const struct skip_cell *cells, const struct places *places,
                    struct densities *changes, size_t vectors)
{
    typedef float four __attribute__((vector_size(4 * sizeof(float)), may_alias));
    _Alignas(64) four terms[BATCH_PAIRS / LANES][4][LANES / 4];
    for (size_t v = 0; v < vectors; v++)
#pragma GCC unroll 16
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t i = v * LANES + lane;
            const four *cell = (const four *)((const char *)cells + places->offset[i]);
            terms[v][lane % 4][lane / 4] = cell[0] + places->y.of[i] * cell[1];
        }
    for (size_t v = 0; v < vectors; v++) {
        const floats *t = (const floats *)terms[v];
        floats at_even = ZIP_LOW(t[0], t[2]), at_odd = ZIP_LOW(t[1], t[3]);
        floats by_even = ZIP_HIGH(t[0], t[2]), by_odd = ZIP_HIGH(t[1], t[3]);
        floats x = places->x.vector[v];
        changes->shape.vector[v] = lanes_fma(ZIP_LOW(by_even, by_odd), x, ZIP_LOW(at_even, at_odd));
        changes->rate.vector[v] =
            lanes_fma(ZIP_HIGH(by_even, by_odd), x, ZIP_HIGH(at_even, at_odd));
    }
}

/* Cross a segment's bases, each pair with its own `half_theta`. */
INLINE void cross(const struct skip_tables *tables, struct skip skip,
                  const union by_pair *half_theta, struct densities *now, size_t vectors)
{
    struct places places;
    struct densities changes;
    for (size_t v = 0; v < vectors; v++) now->rate.vector[v] += half_theta->vector[v];
    locate(tables, now, &places, vectors);
    look_up(skip.cells, &places, &changes, vectors);
    for (size_t v = 0; v < vectors; v++) {
        floats factor = near_exp2(changes.rate.vector[v], skip.scale);
        now->rate.vector[v] = lanes_fma(now->rate.vector[v], factor, half_theta->vector[v]);
        now->shape.vector[v] *= near_exp2(changes.shape.vector[v], skip.scale);
    }
}

#endif
