/* How a TMRCA's posterior, a gamma distribution, is coded in a tile. */
#ifndef COALPIPE_STREAM_CODES_H
#define COALPIPE_STREAM_CODES_H

#include <math.h>
#include <stdint.h>

#include "base/memory.h"

/* mean = 2^(code / MEAN_PER_OCTAVE - MEAN_OFFSET) generations, and likewise the shape. */
enum { MEAN_PER_OCTAVE = 2048, MEAN_OFFSET = 4, MEAN_CODES = 1 << 16, MEAN_NONE = 0 };
enum { SHAPE_PER_OCTAVE = 16, SHAPE_OFFSET = 3, SHAPE_CODES = 1 << 8 };

/* Inference writes only multiples of this code: steps of 0.54%, far below its own uncertainty.
 * Its streams then compress better, and a histogram with bins this wide sorts them exactly. */
enum { MEAN_GRAIN = 16 };

/* NaN for MEAN_NONE. Takes fractional codes too. */
static inline double mean_decode(double code)
{
    return code == MEAN_NONE ? NAN : exp2(code / MEAN_PER_OCTAVE - MEAN_OFFSET);
}

/* mean_decode for every code, times `unit`. The caller frees the table. */
static inline double *decoded_means(double unit)
{
    double *means = NEW(double, MEAN_CODES);
    for (int code = 0; code < MEAN_CODES; code++) means[code] = unit * mean_decode(code);
    return means;
}

/* Times beyond the range, 0.063 to 2.7e8 generations, get the nearest code; NaN gets MEAN_NONE. */
static inline uint16_t mean_encode(double generations)
{
    if (isnan(generations)) return MEAN_NONE;
    double code = (log2(generations) + MEAN_OFFSET) * MEAN_PER_OCTAVE;
    return (uint16_t)lround(fmin(fmax(code, 1), MEAN_CODES - 1));
}

static inline double shape_decode(uint8_t code)
{
    return exp2((double)code / SHAPE_PER_OCTAVE - SHAPE_OFFSET);
}

static inline uint8_t shape_encode(double shape)
{
    double code = (log2(shape) + SHAPE_OFFSET) * SHAPE_PER_OCTAVE;
    return (uint8_t)lround(fmin(fmax(code, 0), SHAPE_CODES - 1));
}

#endif
