/* A lane is a state. Sums over states are taken in one order on every instruction set. */
#include "analysis/segments/hmm.h"

#include <string.h>

#include "simd/lanes.h"

enum { VECTORS = STATES / LANES };
#define EACH_VECTOR _Pragma("GCC unroll 4") for (int v = 0; v < VECTORS; v++)
// NOLINTNEXTLINE(bugprone-macro-parentheses): `c` is a declarator
#define EACH_CLASS(c) _Pragma("GCC unroll 8") for (int c = 0; c < CLASSES; c++)
#define AS_VECTORS(array) ((floats *)(array))

/* Differences in a bin are negative binomial with this shape, since a state spans many times and
 * one branch gives many alleles of one frequency. Beyond MOST_COUNTED they say no more. */
static const float SHAPE = 4;
enum { MOST_COUNTED = 8, MOST_SHARED = 2 };
static const float NEGLIGIBLE = 1e-18F;

INLINE uint8_t both_observed(const struct binned *binned, size_t one, size_t other, bool one_sample)
{
    if (!binned->observed) return WHOLLY_OBSERVED;
    unsigned first = binned->observed[one], second = binned->observed[other];
    return (uint8_t)(one_sample ? MIN(first, second) : first * second / WHOLLY_OBSERVED);
}

INLINE struct observation observe(const struct binned *binned, size_t one, size_t other,
                                  bool one_sample)
{
    struct observation seen = {.observed = both_observed(binned, one, other, one_sample)};
    EACH_CLASS(c)
    {
        uint32_t first = binned->carried[one].bits[c], second = binned->carried[other].bits[c];
        uint32_t called = ~0U;
        if (binned->missing)
            called = ~(binned->missing[one].bits[c] | binned->missing[other].bits[c]);
        seen.differences[c] = (uint8_t)__builtin_popcount((first ^ second) & called);
        if (is_rare_class(c)) seen.shared[c] = (uint8_t)__builtin_popcount(first & second & called);
    }
    return seen;
}

INLINE uint8_t heterozygous(const struct binned *binned, size_t first_copy)
{
    struct observation seen = observe(binned, first_copy, first_copy + binned->capacity, true);
    int sites = 0;
    EACH_CLASS(c) sites += c ? seen.differences[c] : 0;
    return seen.observed ? (uint8_t)sites : 0;
}

static void compare(const struct binned *all, struct pair samples, uint32_t pairings, size_t first,
                    size_t count, struct comparison *to)
{
    const struct binned binned = *all;
    size_t one = 2 * binned.capacity * samples.a + first;
    size_t other = 2 * binned.capacity * samples.b + first;
    EACH_BIT(p, pairings, 0UL)
    for (size_t b = 0; b < count; b++)
        to[b].pairings[p] =
            observe(&binned, one + p / FIRST_COPY * binned.capacity + b,
                    other + p % FIRST_COPY * binned.capacity + b, samples.a == samples.b);
    for (size_t b = 0; pairings == ALL_PAIRINGS && b < count; b++) {
        to[b].heterozygous[0] = heterozygous(&binned, one + b);
        to[b].heterozygous[1] = heterozygous(&binned, other + b);
    }
}

INLINE float total(const floats values[VECTORS])
{
    typedef float quad __attribute__((vector_size(4 * sizeof(float))));
    quad quads[4];
    memcpy(quads, values, sizeof quads);
    quad sum = (quads[0] + quads[2]) + (quads[1] + quads[3]);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

INLINE float weighted_total(const float *weights, const float *one, const float *other)
{
    floats products[VECTORS];
    EACH_VECTOR products[v] = AS_VECTORS(weights)[v] * AS_VECTORS(one)[v] * AS_VECTORS(other)[v];
    return total(products);
}

/* Scaled to a mean of 1 under the prior. A burst of errors makes a bin look like a random pair's.
 */
INLINE void emit(const struct pair_model *model, const struct bin *bin,
                 const struct observation *seen, floats here[VECTORS])
{
    float observed = (float)seen->observed / WHOLLY_OBSERVED;
    floats one_more[CLASSES][VECTORS], weighted[VECTORS];
    EACH_VECTOR
    {
        floats differing = splat(SHAPE), sharing = splat(1);
        EACH_CLASS(c)
        {
            float exposure = bin->exposure[c] * observed;
            differing += one_more[c][v] = AS_VECTORS(model->rate[c])[v] * exposure;
            if (is_rare_class(c)) sharing += AS_VECTORS(model->sharing[c])[v] * exposure;
        }
        floats none = 1 / differing;
        EACH_CLASS(c) one_more[c][v] *= none;
        here[v] =
            (none * none) * (none * none) * (SHAPE * SHAPE * SHAPE * SHAPE) / sharing + NEGLIGIBLE;
    }
    int left = seen->observed ? MOST_COUNTED : 0;
    EACH_CLASS(later)
    {
        int c = CLASSES - 1 - later;
        for (int i = 0; i < seen->differences[c] && left; i++, left--)
            EACH_VECTOR here[v] = here[v] * one_more[c][v] + NEGLIGIBLE;
        for (int i = 0; is_rare_class(c) && i < MIN(seen->shared[c], MOST_SHARED); i++)
            EACH_VECTOR here[v] *= AS_VECTORS(model->shared[c])[v];
    }
    EACH_VECTOR weighted[v] = here[v] * AS_VECTORS(model->prior)[v];
    float norm = 1 / total(weighted), burst = model->burst * bin->exposure[CLASSES - 1];
    EACH_VECTOR here[v] = here[v] * norm + burst;
}

/* Carry the likelihood of one side, with that of its nearest bin, over to the next bin. */
INLINE void step(const struct pair_model *model, uint8_t distance, const float *side,
                 const float *here, float *next)
{
    _Alignas(64) float both[STATES];
    floats weighted[VECTORS], sums[4][VECTORS];
    EACH_VECTOR
    {
        AS_VECTORS(both)[v] = AS_VECTORS(side)[v] * AS_VECTORS(here)[v];
        weighted[v] = AS_VECTORS(both)[v] * AS_VECTORS(model->prior)[v];
    }
    float norm = 1 / total(weighted);
    __asm__("" : "+m"(both)); /* so that each is broadcast from memory, and not shuffled out */
    const float(*transition)[STATES] = model->transition[distance];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) EACH_VECTOR sums[k][v] = AS_VECTORS(transition[k])[v] * both[k];
#pragma GCC unroll 12
    for (int k = 4; k < STATES; k++)
        EACH_VECTOR sums[k % 4][v] += AS_VECTORS(transition[k])[v] * both[k];
    EACH_VECTOR AS_VECTORS(next)[v] =
        ((sums[0][v] + sums[1][v]) + (sums[2][v] + sums[3][v])) * norm + NEGLIGIBLE;
}

/* The two passes are independent, and go together so that neither waits for its last step. */
static void passes(const struct pair_model *model, const struct track *track)
{
    struct likelihoods *at = track->likelihoods;
    size_t last = track->count - 1;
    for (size_t b = 0; b <= last; b++)
        emit(model, &track->bins[b], &track->comparisons[b].pairings[track->pairing],
             AS_VECTORS(at[b].here));
    EACH_VECTOR AS_VECTORS(at[0].left)[v] = AS_VECTORS(at[last].right)[v] = splat(1);
    for (size_t up = 0, down = last; up < last; up++, down--) {
        step(model, track->bins[up + 1].distance, at[up].left, at[up].here, at[up + 1].left);
        step(model, track->bins[down].distance, at[down].right, at[down].here, at[down - 1].right);
    }
}

static float posteriors(const struct pair_model *model, const struct track *track,
                        float least_chance, struct posterior *to)
{
    float is_young[STATES], ones[STATES], chances[STATES], most = 0;
    for (int k = 0; k < STATES; k++) {
        ones[k] = 1;
        is_young[k] = k < YOUNG_STATES ? 1 : 0;
    }
    for (size_t b = 0; b < track->count; b++) {
        const struct likelihoods *at = &track->likelihoods[b];
        EACH_VECTOR AS_VECTORS(chances)[v] = AS_VECTORS(model->prior)[v] * AS_VECTORS(at->left)[v] *
                                             AS_VECTORS(at->here)[v] * AS_VECTORS(at->right)[v];
        float norm = 1 / total(AS_VECTORS(chances));
        to[b].young = norm * weighted_total(chances, is_young, ones);
        most = MAX(most, to[b].young);
        if (to[b].young < least_chance) continue;
        float mean = to[b].log_time = norm * weighted_total(chances, model->log_time, ones);
        to[b].variance =
            norm * weighted_total(chances, model->log_time, model->log_time) - mean * mean;
    }
    return most;
}

static float exchange_ratio(const struct pair_model *model, const struct likelihoods *one,
                            const struct likelihoods *other)
{
    const float *prior = model->prior;
    return weighted_total(prior, one->left, other->right) /
           weighted_total(prior, one->left, one->right) *
           (weighted_total(prior, other->left, one->right) /
            weighted_total(prior, other->left, other->right));
}

const struct hmm_kernels ISA_NAME(hmm_kernels) = {compare, passes, posteriors, exchange_ratio};
