/* Seeded random numbers (SplitMix64), the same on every host. The seed is the initial state. */
#ifndef COALPIPE_BASE_RANDOM_H
#define COALPIPE_BASE_RANDOM_H

#include <math.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

/* A bijection that scatters its input's bits. */
static inline uint64_t random_mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
}

static inline uint64_t random_bits(struct random *random)
{
    return random_mix(random->state += 0x9E3779B97F4A7C15U);
}

/* In [0, bound). */
static inline uint64_t random_below(struct random *random, uint64_t bound)
{
    return (uint64_t)(((__uint128_t)random_bits(random) * bound) >> 64);
}

/* In [0, 1). */
static inline double random_uniform(struct random *random)
{
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

static inline double random_normal(struct random *random)
{
    double radius = sqrt(-2 * log(1 - random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}

#endif
