/* The features of a variant's TMRCAs. */
#include "analysis/ages/features.h"

#include <string.h>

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

/* `levels` ascend from 0 to 1. */
static void quantiles(const struct spread *spread, const double *levels, int count,
                      struct origin origin, float *to)
{
    uint64_t passed = spread->counts[0];
    for (uint32_t i = 0; count--; levels++) {
        uint64_t rank = (uint64_t)ceil(*levels * (double)spread->total);
        while (passed < rank && i + 1 < spread->size) passed += spread->counts[++i];
        *to++ = relative(bin_log_time(spread->bins[i]), origin);
    }
}

static double log_mean_time(const struct spread *spread)
{
    /* Bins are coarsened to eighths of an octave, which spares an exponential at each. */
    enum { WIDTH = MEAN_PER_OCTAVE / MEAN_GRAIN / 8 };
    static const double eighths[8] = {1, 1.0905, 1.1892, 1.2968, 1.4142, 1.5422, 1.6818, 1.8340};
    double sum = 0;
    for (uint32_t i = 0; i < spread->size; i++) {
        unsigned step = spread->bins[i] / WIDTH;
        sum += eighths[step % 8] * spread->counts[i] * (double)((int64_t)1 << step / 8);
    }
    return log(sum / (double)spread->total) + bin_log_time(WIDTH / 2.0);
}

/* A side with `possible` pairs, of which one haplotype more or less makes the share `one`. */
static void side_features(const struct spread *spread, enum side side, double possible, double one,
                          struct origin origin, float features[SIDE_FEATURES])
{
    if (!spread->total) return;
    static const double levels[LEVELS] = {0, 0.01, 0.04, 0.15, 0.33, 0.5, 0.67, 0.85, 0.96, 1};
    double low[RANK_LEVELS] = {one / 2, fmin(2 * one, 1), fmin(6 * one, 1)};
    double high[RANK_LEVELS] = {1 - low[2], 1 - low[1], 1 - low[0]};
    quantiles(spread, levels, LEVELS, origin, features);
    quantiles(spread, side == DISCORDANT ? low : high, RANK_LEVELS, origin, features + LEVELS);
    features[QUANTILES] = relative(log_mean_time(spread), origin);
    features[QUANTILES + 1] = 1;
    features[QUANTILES + 2] = (float)log((double)spread->total / possible);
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
