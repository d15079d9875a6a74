/* Mostly plain loops of a fixed length, which the compiler turns into vectors. */
#include "analysis/scan/lanes.h"

#include <string.h>

#include "simd/lanes.h"
#include "stream/codes.h"

_Static_assert(MEAN_PER_OCTAVE == 1 << 11 && MEAN_OFFSET == 4, "decode() knows the coding");

static inline uint16_t times_fraction(uint16_t a, uint16_t b)
{
    return (uint16_t)((uint32_t)a * b >> 16);
}

/* mean_decode in TIME_UNITS, to 1e-5. A code shifted into a float's bits gives the chord 1 + f in
 * each octave; 2^f lies below that by f(1 - f) times a quadratic, worked out in 16 bits. */
static inline float decode(uint16_t code)
{
    enum { C0 = 20120, C1 = 4299, C2 = 887, BIAS = (127 - MEAN_OFFSET + 6) << 23 };
    _Static_assert(TIME_UNITS == 1 << 6, "BIAS holds the unit");
    uint16_t f = (uint16_t)(code << 5);
    uint16_t quadratic = (uint16_t)(C0 + times_fraction(f, (uint16_t)(C1 + times_fraction(f, C2))));
    uint16_t sag = times_fraction(f, times_fraction((uint16_t)-f, (uint16_t)(2 * quadratic)));
    uint32_t bits = ((uint32_t)code << 12) - ((uint32_t)sag << 6) + BIAS;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The nearest whole number, for values under 2^52: the sum's low bits. */
static inline uint64_t whole(float value)
{
    const double shift = 0x1p52, sum = value + shift;
    uint64_t bits, shift_bits;
    memcpy(&bits, &sum, sizeof bits);
    memcpy(&shift_bits, &shift, sizeof bits);
    return bits - shift_bits;
}

static void times(const struct batch *batch, const struct run *run, uint64_t *sums)
{
    float lanes[BATCH_PAIRS] = {0};
    for (const struct step *step = run->steps; step < run->steps + run->count; step++) {
        const uint16_t *codes = batch->mean + (size_t)step->row * batch->count;
        float weight = (float)step->weight;
        for (int i = 0; i < BATCH_PAIRS; i++) lanes[i] += weight * decode(codes[i]);
    }
    for (int i = 0; i < BATCH_PAIRS; i++) sums[i] = whole(lanes[i]);
}

static void count(const struct batch *batch, const struct run *run, uint16_t limit, uint16_t *sums)
{
    typedef uint16_t codes VECTOR_OF(uint32_t); /* a whole register */
    enum { VECTORS = BATCH_PAIRS * sizeof(uint16_t) / sizeof(codes) };
    codes lanes[VECTORS];
    for (int i = 0; i < VECTORS; i++) lanes[i] = (codes){0};
    for (const struct step *step = run->steps; step < run->steps + run->count; step++) {
        const codes *row = (const codes *)(batch->mean + (size_t)step->row * batch->count);
        for (int i = 0; i < VECTORS; i++)
            lanes[i] += (codes)(row[i] <= limit) & (uint16_t)step->weight;
    }
    for (int i = 0; i < VECTORS; i++) ((codes *)sums)[i] = lanes[i];
}

static void chances(const struct batch *batch, const struct run *run, struct chances *table,
                    uint64_t *restrict sums)
{
    const uint32_t width = batch->count;
    uint32_t indices[BATCH_PAIRS], found[BATCH_PAIRS] = {0};
    for (int i = 0; i < BATCH_PAIRS; i++) sums[i] = -(uint64_t)run->weight; /* the table's 1s */
    for (const struct step *step = run->steps; step < run->steps + run->count; step++) {
        const uint16_t *means = batch->mean + (size_t)step->row * width;
        const uint8_t *shapes = batch->shape + (size_t)step->row * width;
        const uint32_t weight = step->weight;
        for (int i = 0; i < BATCH_PAIRS; i++) indices[i] = chance_index(means[i], shapes[i]);
        for (uint32_t i = 0; i < width; i++) {
            uint32_t known = table->known[indices[i]];
            found[i] = __builtin_expect(known != 0, 1) ? known : chance_learn(table, indices[i]);
        }
        for (int i = 0; i < BATCH_PAIRS; i++) sums[i] += (uint32_t)(weight * found[i]);
    }
}

static uint64_t total_wide(const uint64_t *sums, const struct lane_mask *mask)
{
    uint64_t total = 0;
    for (int i = 0; i < BATCH_PAIRS; i++) total += sums[i] & mask->wide[i];
    return total;
}

static uint32_t total_narrow(const uint16_t *sums, const struct lane_mask *mask)
{
    uint32_t total = 0;
    for (int i = 0; i < BATCH_PAIRS; i++) total += sums[i] & mask->narrow[i];
    return total;
}

const struct lane_kernels ISA_NAME(scan_lanes) = {times, count, chances, total_wide, total_narrow};
