/* What one segment does to the densities of a batch's pairs. For kernel.simd.c alone. */
#ifndef COALPIPE_FLOW_MOVES_H
#define COALPIPE_FLOW_MOVES_H

#include <math.h>

#include "flow/skip.h"
#include "stream/batch.h"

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

/* Within 0.0004. The quartic in the mantissa has the logarithm's value and slope at 1 and 2, and
 * its value at 1.5. */
INLINE floats near_log2(floats x)
{
    const words fraction = (words)x & ((1 << MANTISSA_BITS) - 1);
    floats f = (floats)(fraction | (words)splat(1)) - 1;
    floats linear = __builtin_convertvector((ints)((words)x - (words)splat(1)), floats);
    return linear * (1.0F / (1 << MANTISSA_BITS)) +
           f * (1 - f) * (0.442695F + f * (-0.247337F + f * 0.083294F));
}

/* Within 0.006%, and exact at 0. Adding ROUNDER leaves the nearest integer in the lowest bits. */
INLINE floats near_exp2(floats x)
{
    const float ROUNDER = 3 << (MANTISSA_BITS - 1);
    floats shifted = x + ROUNDER, e = (x - (shifted - ROUNDER)) * (float)M_LN2;
    floats power = (1 + e) + e * e * (0.5F + e * (1.0F / 6 + e * (1.0F / 24)));
    return (floats)((words)power + ((words)shifted << MANTISSA_BITS));
}

INLINE floats square_roots(floats x)
{
#ifdef __x86_64__
    return X86(sqrt_ps)(x);
#else
    return vsqrtq_f32(x);
#endif
}

/* Emit at the sites, then clip to the grid and to the prior's entropy, as skip.c does. */
INLINE void observe(const struct skip_tables *tables, const union by_pair *differs,
                    struct densities *now, size_t vectors)
{
    for (size_t v = 0; v < vectors; v++) {
        floats shape = now->shape.vector[v] + differs->vector[v];
        floats mean = clamped(shape / now->rate.vector[v], tables->least_mean, tables->most_mean);
        floats inverse = 1 / mean, w = square_roots(lanes_max(1 - inverse * inverse, splat(0)));
        floats cubic =
            1 + w * ((float)ENTROPY_P1 + w * ((float)ENTROPY_P2 + w * (float)ENTROPY_P3));
        shape = clamped(lanes_max(shape, mean * mean * cubic), 1, tables->most_shape);
        now->shape.vector[v] = shape;
        now->rate.vector[v] = shape * inverse;
    }
}

/* The cell that holds each density, and the place in it. */
struct places {
    union by_pair x, y;
    _Alignas(64) int32_t cell[BATCH_PAIRS];
};

INLINE ints locate_on(const struct skip_axis *axis, floats logarithm, floats *within)
{
    floats place = clamped(axis->origin + axis->scale * logarithm, 0, axis->last);
    ints cell = __builtin_convertvector(place, ints);
    *within = place - __builtin_convertvector(cell, floats);
    return cell;
}

/* Vector gathers are slow on most processors. A cell is two short vectors, read pair by pair. */
INLINE void look_up(const struct skip_cell *cells, const struct places *places,
                    struct densities *changes, size_t pairs)
{
    typedef float four __attribute__((vector_size(4 * sizeof(float)), may_alias));
    _Alignas(64) float terms[BATCH_PAIRS][4];
#pragma GCC unroll 4
    for (size_t i = 0; i < pairs; i++) {
        const struct skip_cell *cell = &cells[places->cell[i]];
        *(four *)terms[i] =
            *(const four *)cell->base + places->y.of[i] * *(const four *)cell->slope;
    }
    for (size_t i = 0; i < pairs; i++) {
        changes->shape.of[i] = terms[i][0] + places->x.of[i] * terms[i][2];
        changes->rate.of[i] = terms[i][1] + places->x.of[i] * terms[i][3];
    }
}

/* Cross a segment's bases, each pair with its own `half_theta`. */
INLINE void cross(const struct skip_tables *tables, struct skip skip,
                  const union by_pair *half_theta, struct densities *now, size_t vectors)
{
    struct places places;
    struct densities changes;
    for (size_t v = 0; v < vectors; v++) {
        now->rate.vector[v] += half_theta->vector[v];
        floats log_shape = near_log2(now->shape.vector[v]);
        floats log_mean = log_shape - near_log2(now->rate.vector[v]);
        ints row = locate_on(&tables->mean, log_mean, &places.x.vector[v]);
        ints column = locate_on(&tables->shape, log_shape, &places.y.vector[v]);
        ((ints *)places.cell)[v] = row * (int32_t)tables->columns + column;
    }
    look_up(skip.cells, &places, &changes, vectors * LANES);
    for (size_t v = 0; v < vectors; v++) {
        now->shape.vector[v] *= near_exp2(skip.scale * changes.shape.vector[v]);
        now->rate.vector[v] *= near_exp2(skip.scale * changes.rate.vector[v]);
        now->rate.vector[v] += half_theta->vector[v];
    }
}

#endif
