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

/* A bit for each code of a row that is at most `limit`. */
INLINE uint64_t at_most(const uint16_t *row, uint16_t limit)
{
#ifdef __AVX512F__
    __m512i limits = _mm512_set1_epi16((short)limit);
    return _mm512_kunpackd(_mm512_cmple_epu16_mask(_mm512_loadu_si512(row + 32), limits),
                           _mm512_cmple_epu16_mask(_mm512_loadu_si512(row), limits));
#else
    typedef uint16_t codes VECTOR_OF(uint32_t); /* a whole register */
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (int i = 0; i < BATCH_PAIRS; i += 2 * LANES)
        bits |= lanes_top_bits_16((words)(*(const codes *)(row + i) <= limit)) << i;
    return bits;
#endif
}

static void count(const struct batch *batch, const struct run *run, uint64_t lanes,
                  const uint16_t limits[LIMITS_A_PASS], uint32_t sums[LIMITS_A_PASS])
{
    uint32_t totals[LIMITS_A_PASS] = {0};
    for (const struct step *step = run->steps; step < run->steps + run->count; step++) {
        const uint16_t *row = batch->mean + (size_t)step->row * batch->count;
#pragma GCC unroll 9
        for (int k = 0; k < LIMITS_A_PASS; k++)
            totals[k] +=
                step->weight * (uint32_t)__builtin_popcountll(at_most(row, limits[k]) & lanes);
    }
#pragma GCC unroll 9
    for (int k = 0; k < LIMITS_A_PASS; k++) sums[k] = totals[k];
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

static uint64_t total(const uint64_t *sums, const struct lane_mask *mask)
{
    uint64_t sum = 0;
    for (int i = 0; i < BATCH_PAIRS; i++) sum += sums[i] & mask->wide[i];
    return sum;
}

const struct lane_kernels ISA_NAME(scan_lanes) = {times, count, chances, total};
