#include "tmrca/filter/sample_ages.h"

#include "simd/lanes.h"
#include "stream/codes.h"

typedef uint16_t narrow VECTOR_OF(uint16_t);
typedef uint8_t bytes VECTOR_OF(uint8_t);

INLINE ints code_of(floats value, float per_octave, float offset, float most)
{
    floats code = (lanes_log(value) * (float)M_LOG2E + offset) * per_octave;
    return __builtin_convertvector(lanes_min(lanes_max(code, splat(0)), splat(most)), ints);
}

/* The measure cannot be under half the gap d between the samples' ages. A gamma with mean m and
 * shape k that is cut off there lies beyond it by about the root x of x·(x − m + d) = d·m / k, and
 * varies by about the lesser of its own deviation and x. Means are rounded up, so as to stay
 * beyond. */
void ISA_NAME(lift_row)(const float *older, const float *half_gap, uint16_t *means, uint8_t *shapes)
{
    enum { GRAINS = MEAN_PER_OCTAVE / MEAN_GRAIN, MOST_GRAINS = MEAN_CODES / MEAN_GRAIN - 1 };
    for (size_t i = 0; i < BATCH_PAIRS; i += LANES) {
        ints mean_code = __builtin_convertvector(*(narrow *)(means + i), ints);
        ints shape_code = __builtin_convertvector(*(bytes *)(shapes + i), ints);
        floats m =
            lanes_exp2(__builtin_convertvector(mean_code, floats) / MEAN_PER_OCTAVE - MEAN_OFFSET);
        floats k = lanes_exp2(__builtin_convertvector(shape_code, floats) / SHAPE_PER_OCTAVE -
                              SHAPE_OFFSET);
        floats d = *(const floats *)(half_gap + i), age = *(const floats *)(older + i);
        floats half = (m - d) / 2, product = d * m / k, root = lanes_sqrt(half * half + product);
        floats beyond = lanes_max(half + root, product / (root + lanes_max(-half, half)));
        floats time = age + beyond,
               shape = time * time / lanes_min(m * m / k, beyond * beyond + 1e-6F);
        ints grains = code_of(time, GRAINS, MEAN_OFFSET, MOST_GRAINS - 1) + 1, aged = age > 0;
        ints sharpness = code_of(shape, SHAPE_PER_OCTAVE, SHAPE_OFFSET + 0.5F / SHAPE_PER_OCTAVE,
                                 SHAPE_CODES - 1);
        lanes_store_16(means + i, (grains * MEAN_GRAIN & aged) | (mean_code & ~aged));
        lanes_store_8(shapes + i, (sharpness & aged) | (shape_code & ~aged));
    }
}
