/* Mostly plain loops of a fixed length, which the compiler turns into vectors. */
#include "analysis/scan/lanes.h"

#include <string.h>

#include "simd/lanes.h"
#include "stream/codes.h"

_Static_assert(MEAN_PER_OCTAVE == 1 << 11 && MEAN_OFFSET == 4, "decode() knows the coding");

/* mean_decode in TIME_UNITS, to 1e-5, of the even codes and of the odd. A code shifted into a
 * float's bits gives the chord 1 + f in each octave; 2^f lies below that by f(1 - f) times a
 * quadratic. */
INLINE void decode(halves codes, floats times[2])
{
    enum { C0 = 20120, C1 = 4299, C2 = 887, BIAS = (127 - MEAN_OFFSET + 6) << 23 };
    _Static_assert(TIME_UNITS == 1 << 6, "BIAS holds the unit");
    halves f = codes << 5, zero = {0};
    halves quadratic = C0 + lanes_multiply_high(f, C1 + lanes_multiply_high(f, zero + C2));
    words sag = (words)lanes_multiply_high(f, lanes_multiply_high(-f, quadratic + quadratic));
    times[0] = (floats)((((words)codes & 0xFFFF) << 12) + BIAS - ((sag & 0xFFFF) << 6));
    times[1] = (floats)(((words)codes >> 16 << 12) + BIAS - (sag >> 16 << 6));
}

/* For values under 2^52: the nearest whole number, plus the result for 0. */
static inline uint64_t whole(float value)
{
    const double sum = value + 0x1p52;
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    return bits;
}

#define EACH_RUN for (const struct run *run = runs.at; run < runs.at + runs.count; run++)
#define EACH_STEP                                                                                  \
    for (const struct step *step = runs.steps + run->first_step, *end = step + run->steps;         \
         step < end; step++)
#define EACH_GROUP                                                                                 \
    for (const struct lane_group *group = groups->at; group < groups->at + groups->count; group++)
#define EACH_LANE _Pragma("GCC unroll 8") for (int i = 0; i < BATCH_PAIRS; i++)

static void times(const struct batch *batch, struct runs runs, const struct lane_groups *groups,
                  counter *sums, size_t stride)
{
    EACH_RUN
    {
        enum { VECTORS = BATCH_PAIRS / 2 / LANES };
        floats totals[2][VECTORS] = {0};
        EACH_STEP
        {
            const halves *codes = (const halves *)(batch->mean + (size_t)step->row * batch->count);
#pragma GCC unroll 8
            for (int v = 0; v < VECTORS; v++) {
                floats decoded[2];
                decode(codes[v], decoded);
                totals[0][v] += (float)step->weight * decoded[0];
                totals[1][v] += (float)step->weight * decoded[1];
            }
        }
        float lanes[BATCH_PAIRS];
        memcpy(lanes, totals, sizeof lanes);
        EACH_GROUP
        {
            uint64_t sum = -whole(0) * (uint64_t)__builtin_popcountll(group->bits);
            EACH_LANE sum += whole(lanes[i]) & group->wide[i];
            sums[(run->span * groups->all + group->number) * stride] += sum;
        }
    }
}

/* A bit for each code of a row that is at most `limit`. */
INLINE uint64_t at_most(const uint16_t *row, uint16_t limit)
{
#ifdef __AVX512F__
    __m512i limits = _mm512_set1_epi16((short)limit);
    return _mm512_kunpackd(_mm512_cmple_epu16_mask(_mm512_loadu_si512(row + 32), limits),
                           _mm512_cmple_epu16_mask(_mm512_loadu_si512(row), limits));
#else
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (int i = 0; i < BATCH_PAIRS; i += 2 * LANES)
        bits |= lanes_top_bits_16((words)(*(const halves *)(row + i) <= limit)) << i;
    return bits;
#endif
}

static void count(const struct batch *batch, struct runs runs, const struct lane_groups *groups,
                  const uint16_t *limits, uint64_t *restrict sums, size_t stride)
{
    const uint16_t *means = batch->mean;
    const size_t width = batch->count;
    EACH_GROUP EACH_RUN EACH_STEP
    {
        uint64_t *own = sums + (run->span * groups->all + group->number) * stride;
        uint64_t under = group->bits;
        for (size_t k = stride;
             k-- > 0 && (under &= at_most(means + step->row * width, limits[k]));)
            own[k] += step->weight * (uint64_t)__builtin_popcountll(under);
    }
}

static void chances(const struct batch *batch, struct runs runs, const struct lane_groups *groups,
                    struct chances *table, counter *sums, size_t stride)
{
    const uint32_t width = batch->count;
    uint32_t indices[BATCH_PAIRS], found[BATCH_PAIRS] = {0};
    EACH_RUN
    {
        uint64_t lanes[BATCH_PAIRS];
        EACH_LANE lanes[i] = -(uint64_t)run->weight; /* the table's 1s */
        EACH_STEP
        {
            const uint16_t *means = batch->mean + (size_t)step->row * width;
            const uint8_t *shapes = batch->shape + (size_t)step->row * width;
            const uint32_t weight = step->weight;
            EACH_LANE indices[i] = chance_index(means[i], shapes[i]);
            for (uint32_t i = 0; i < width; i++) {
                uint32_t known = table->known[indices[i]];
                found[lane_of(i)] =
                    __builtin_expect(known != 0, 1) ? known : chance_learn(table, indices[i]);
            }
            EACH_LANE lanes[i] += (uint32_t)(weight * found[i]);
        }
        EACH_GROUP
        {
            uint64_t sum = 0;
            EACH_LANE sum += lanes[i] & group->wide[i];
            sums[(run->span * groups->all + group->number) * stride] += sum;
        }
    }
}

const struct lane_kernels ISA_NAME(scan_lanes) = {times, count, chances};
