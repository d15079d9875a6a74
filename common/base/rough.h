/* A base-2 logarithm that is linear between powers of two, and its inverse. They are within 0.09
 * octaves of the true ones, cost almost nothing, and are the same on every host, which the C
 * library's are not. The filter's constants are fitted with them in place. */
#ifndef COALPIPE_BASE_ROUGH_H
#define COALPIPE_BASE_ROUGH_H

#include <stdint.h>

enum { ROUGH_OCTAVE = 1 << 23, ROUGH_ONE = 127 * ROUGH_OCTAVE };

union float_bits {
    float real;
    int32_t bits;
};

static inline float rough_log2(double x)
{
    return (float)((union float_bits){(float)x}.bits - ROUGH_ONE) / ROUGH_OCTAVE;
}

/* Held between 2^-20 and 2^12. */
static inline float rough_exp2(float x)
{
    x = x > -20 ? x : -20;
    x = x < 12 ? x : 12;
    return (union float_bits){.bits = (int32_t)(x * ROUGH_OCTAVE) + ROUGH_ONE}.real;
}

#endif
