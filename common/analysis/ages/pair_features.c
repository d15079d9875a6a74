/* The features of a variant's TMRCAs. */
#include "analysis/ages/features.h"

#include <string.h>

#include "base/rough.h"

/* Times count from `since` generations ago, and their logs from `log_unit`. */
struct origin {
    double since, log_unit;
};

static float relative(double log_time, struct origin origin)
{
    if (origin.since > 0) log_time += log(fmax(1 - origin.since * exp(-log_time), 0.02));
    return (float)(log_time - origin.log_unit);
}

enum { LEVELS = 10, RANK_LEVELS = 3, QUANTILES = LEVELS + RANK_LEVELS };

/* The searches advance together, so that none waits for its own last load. */
static void quantiles(const struct spread *spread, const double levels[QUANTILES],
                      struct origin origin, float *to)
{
    uint32_t under[QUANTILES] = {0}, last = spread->size - 1;
    uint64_t ranks[QUANTILES];
    for (int q = 0; q < QUANTILES; q++)
        ranks[q] = (uint64_t)(int64_t)(levels[q] * (double)(int64_t)spread->total + 0.999);
    for (uint32_t stride = 1U << (31 - __builtin_clz(spread->size)); stride; stride /= 2)
#pragma GCC unroll 16
        for (int q = 0; q < QUANTILES; q++)
            under[q] +=
                stride & -(uint32_t)(spread->up_to[MIN(under[q] + stride - 1, last)] < ranks[q]);
    for (int q = 0; q < QUANTILES; q++)
        to[q] = relative(bin_log_time(spread->bins[MIN(under[q], last)]), origin);
}

/* Roughly: as a float's bits, a bin is two to its power but for a few percent. */
static double log_mean_time(const struct spread *spread)
{
    enum { PER_OCTAVE = MEAN_PER_OCTAVE / MEAN_GRAIN, ONE = 127 * PER_OCTAVE };
    double sum = 0;
    for (uint64_t i = 0, below = 0; i < spread->size; below = spread->up_to[i++]) {
        union {
            uint32_t bits;
            float value;
        } power = {(uint32_t)(spread->bins[i] + ONE) * (ROUGH_OCTAVE / PER_OCTAVE)};
        sum += power.value * (float)(int64_t)(spread->up_to[i] - below);
    }
    return M_LN2 * rough_log2(sum / (double)spread->total) + bin_log_time(0);
}

/* A side with `possible` pairs, of which one haplotype more or less makes the share `one`. */
static void side_features(const struct spread *spread, enum side side, double possible, double one,
                          struct origin origin, float features[SIDE_FEATURES])
{
    if (!spread->total) return;
    double levels[QUANTILES] = {0,
                                0.01,
                                0.04,
                                0.15,
                                0.33,
                                0.5,
                                0.67,
                                0.85,
                                0.96,
                                1,
                                one / 2,
                                MIN(2 * one, 1),
                                MIN(6 * one, 1)};
    for (int q = LEVELS; side == CONCORDANT && q < QUANTILES; q++) levels[q] = 1 - levels[q];
    quantiles(spread, levels, origin, features);
    features[QUANTILES] = relative(log_mean_time(spread), origin);
    features[QUANTILES + 1] = 1;
    features[QUANTILES + 2] = rough_log2((double)spread->total / possible);
    features[QUANTILES + 3] = (float)(1 / sqrt((double)spread->total));
}

/* Either haplotype of the sample may be the true carrier, so they are told apart only by which has
 * the more distant nearest relative. */
static void singleton_features(const struct spread spreads[SIDES], double others,
                               struct origin origin, float *features)
{
    const struct spread *closer = &spreads[CONCORDANT], *farther = &spreads[DISCORDANT];
    if (!closer->total) closer = farther;
    if (!farther->total) farther = closer;
    if (closer->total && closer->bins[0] > farther->bins[0]) {
        closer = &spreads[DISCORDANT];
        farther = &spreads[CONCORDANT];
    }
    side_features(closer, DISCORDANT, others, 1 / others, origin, features);
    side_features(farther, DISCORDANT, others, 1 / others, origin, features + SIDE_FEATURES);
}

void pair_features(const struct sample_context *sample, const struct target *target,
                   const struct spread spreads[SIDES], const struct bound bounds[SIDES],
                   float features[PAIR_FEATURES])
{
    memset(features, 0, PAIR_FEATURES * sizeof *features);
    if (!spreads[CONCORDANT].total && !spreads[DISCORDANT].total) return;
    features[PAIR_FEATURES - 1] = (float)(sample->header->pair_choice == PAIRS_NEAR);
    double k = target->count, others = target->called - target->count;
    const struct prior_age *prior = prior_at(&sample->prior, target->count, target->called);
    struct origin origin = {oldest_carrier(sample, target),
                            log(2 * sample->header->ne) + prior->mean_log};
    if (target->count == 1) {
        singleton_features(spreads, others, origin, features);
        return;
    }
    const double possible[SIDES] = {k * (k - 1) / 2, k * others}, one[SIDES] = {2 / k, 1 / others};
    for (enum side side = 0; side < SIDES; side++, features += SIDE_FEATURES) {
        side_features(&spreads[side], side, possible[side], one[side], origin, features);
        if (!spreads[side].total) continue;
        if (bounds[side].kept) features[QUANTILES + 4] = relative(log(bounds[side].time), origin);
        features[QUANTILES + 5] =
            (float)sqrt((double)bounds[side].rejected / (double)spreads[side].total);
    }
}
