/* The work is in rises: each epoch's log size less the next older one's, and last the oldest
 * epoch's own. A change is a pattern of a few neighbouring rises, times a normal amount. Given
 * which changes there are, all is Gaussian, and one change more or less is an update of rank one.
 */
#include "analysis/history/changes.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"

enum { EPOCHS = MOST_CURVE_EPOCHS, MOST_CHANGES = 24, WIDEST = 24, SCALES = 2 };

static const struct shape {
    uint32_t width; /* in epochs */
    double decay;   /* of its rises towards the present, from one epoch to the next */
    double chance;
} SHAPES[] = {{1, 1, 0.3},   {3, 1, 0.15}, {6, 1, 0.15},
              {12, 1, 0.15}, {24, 1, 0.1}, {16, 0.8254, 0.15}};
enum { SHAPE_COUNT = COUNT_OF(SHAPES), CHOICES = SHAPE_COUNT * EPOCHS * SCALES };

/* Standard deviations: of a small and a large change, of the drift in an epoch, and of the oldest
 * epoch. Within a population, and across two. */
static const struct spreads {
    double changes[SCALES], drift, oldest;
} SPREADS[2] = {{{0.35, 1.5}, 0.035, 30}, {{0.2, 0.7}, 0.01, 0.03}};
/* A beta prior on the share of the places for a change that have one. */
static const double USED = 3, UNUSED = 3;

struct change {
    uint32_t shape, last; /* `last` is its oldest rise */
    double variance;      /* 0 for no change */
};

struct sampler {
    uint32_t epochs;
    double patterns[SHAPE_COUNT][WIDEST], variances[SCALES];
    double prior[EPOCHS][EPOCHS]; /* the covariance of the rises, given the changes */
    /* The likelihood of further rises, with those of the prior integrated out. */
    double pull[EPOCHS], precision[EPOCHS][EPOCHS];
    struct change changes[MOST_CHANGES];
    struct random random;
};

static uint32_t width_of(struct change change)
{
    return MIN(SHAPES[change.shape].width, change.last + 1);
}

/* Add a change to the prior, or with a negative variance take it away. */
static void apply(struct sampler *sampler, struct change change)
{
    if (change.variance == 0) return;
    const double *pattern = sampler->patterns[change.shape];
    double column[EPOCHS] = {0}, precision = 0, pull = 0;
    for (uint32_t k = 0; k < width_of(change); k++) {
        uint32_t at = change.last - k;
        for (uint32_t i = 0; i < sampler->epochs; i++)
            column[i] += pattern[k] * sampler->precision[at][i];
        for (uint32_t j = 0; j < width_of(change); j++)
            sampler->prior[at][change.last - j] += change.variance * pattern[k] * pattern[j];
        pull += pattern[k] * sampler->pull[at];
    }
    for (uint32_t k = 0; k < width_of(change); k++)
        precision += pattern[k] * column[change.last - k];
    double gain = change.variance / (1 + change.variance * precision);
    for (uint32_t i = 0; i < sampler->epochs; i++) {
        sampler->pull[i] -= gain * pull * column[i];
        for (uint32_t j = 0; j < sampler->epochs; j++)
            sampler->precision[i][j] -= gain * (column[i] * column[j]);
    }
}

/* The log odds of a change at each scale, against none. */
static void weigh(const struct sampler *sampler, struct change change, double *log_odds)
{
    const double *pattern = sampler->patterns[change.shape];
    double precision = 0, pull = 0;
    for (uint32_t k = 0; k < width_of(change); k++) {
        const double *row = &sampler->precision[change.last - k][change.last];
        double sum = pattern[k] * *(row - k) / 2;
        for (uint32_t j = 0; j < k; j++) sum += pattern[j] * *(row - j);
        precision += 2 * pattern[k] * sum;
        pull += pattern[k] * sampler->pull[change.last - k];
    }
    for (int scale = 0; scale < SCALES; scale++) {
        double variance = sampler->variances[scale], spread = 1 + variance * fmax(precision, 0);
        log_odds[scale] = (variance * pull * pull / spread - log(spread)) / 2;
    }
}

static struct change numbered_change(const struct sampler *sampler, uint32_t number)
{
    return (struct change){number / SCALES % SHAPE_COUNT, number / SCALES / SHAPE_COUNT,
                           sampler->variances[number % SCALES]};
}

static struct change draw_change(struct sampler *sampler)
{
    uint32_t places = sampler->epochs - 1, count = places * SHAPE_COUNT * SCALES, used = 0;
    for (int i = 0; i < MOST_CHANGES; i++) used += sampler->changes[i].variance > 0;
    double odds[CHOICES], best = 0;
    for (uint32_t i = 0; i < count; i += SCALES)
        weigh(sampler, numbered_change(sampler, i), odds + i);
    for (uint32_t i = 0; i < count; i++) best = MAX(best, odds[i]);
    double total = 0,
           prior = (USED + used) / (UNUSED + MOST_CHANGES - 1 - used) / (places * SCALES);
    for (uint32_t i = 0; i < count; i++)
        odds[i] = total += prior * SHAPES[numbered_change(sampler, i).shape].chance *
                           exp(MAX(odds[i] - best, -100));
    double drawn = random_uniform(&sampler->random) * (total + exp(-best));
    for (uint32_t i = 0; i < count; i++)
        if (drawn < odds[i]) return numbered_change(sampler, i);
    return (struct change){0};
}

static void sweep(struct sampler *sampler)
{
    for (struct change *change = sampler->changes; change < sampler->changes + MOST_CHANGES;
         change++) {
        apply(sampler, (struct change){change->shape, change->last, -change->variance});
        change->variance = 0;
        apply(sampler, *change = draw_change(sampler));
    }
}

static void start(struct sampler *sampler, const struct curve_likelihood *likelihood, bool across)
{
    uint32_t epochs = sampler->epochs = likelihood->epochs;
    for (uint32_t i = 0; i < epochs; i++) {
        sampler->pull[i] = likelihood->pull[i] + (i ? sampler->pull[i - 1] : 0);
        double sum = 0;
        for (uint32_t j = 0; j < epochs; j++)
            sampler->precision[i][j] =
                (sum += likelihood->precision[i][j]) + (i ? sampler->precision[i - 1][j] : 0);
    }
    for (int s = 0; s < SHAPE_COUNT; s++) {
        double *pattern = sampler->patterns[s], sum = 0;
        for (uint32_t k = 0; k < SHAPES[s].width; k++) sum += pattern[k] = pow(SHAPES[s].decay, k);
        for (uint32_t k = 0; k < SHAPES[s].width; k++) pattern[k] /= sum;
    }
    const struct spreads *spreads = &SPREADS[across];
    for (int s = 0; s < SCALES; s++) sampler->variances[s] = pow(spreads->changes[s], 2);
    apply(sampler, (struct change){0, epochs - 1, pow(spreads->oldest, 2)});
    for (uint32_t last = 0; last + 1 < epochs; last++)
        apply(sampler, (struct change){0, last, pow(spreads->drift, 2)});
}

/* Add the mean of the log sizes given the changes, and the mean of their products. */
static void add_moments(const struct sampler *sampler, struct curve_posterior *sums)
{
    uint32_t epochs = sampler->epochs;
    double with_rises[EPOCHS][EPOCHS], mean[EPOCHS] = {0}; /* the prior's, of sizes with rises */
    for (uint32_t i = epochs; i-- > 0;)
        for (uint32_t j = 0; j < epochs; j++) {
            with_rises[i][j] = sampler->prior[i][j] + (i + 1 < epochs ? with_rises[i + 1][j] : 0);
            mean[i] += with_rises[i][j] * sampler->pull[j];
        }
    for (uint32_t i = 0; i < epochs; i++) {
        double weighted[EPOCHS] = {0}, prior = 0;
        for (uint32_t k = 0; k < epochs; k++)
            for (uint32_t j = 0; j < epochs; j++)
                weighted[j] += with_rises[i][k] * sampler->precision[k][j];
        for (uint32_t j = epochs; j-- > i;) {
            double explained = 0;
            for (uint32_t k = 0; k < epochs; k++) explained += weighted[k] * with_rises[j][k];
            prior += with_rises[i][j];
            sums->covariance[i][j] += prior - explained + mean[i] * mean[j];
        }
        sums->mean[i] += mean[i];
    }
}

void changes_posterior(struct curve_posterior *posterior, const struct curve_likelihood *likelihood,
                       bool across, int sweeps)
{
    enum { BURN_IN = 4 };
    struct sampler *sampler = NEW(struct sampler, 1);
    start(sampler, likelihood, across);
    memset(posterior, 0, sizeof *posterior);
    for (int done = -BURN_IN; done < sweeps; done++) {
        sweep(sampler);
        if (done >= 0) add_moments(sampler, posterior);
    }
    free(sampler);
    for (uint32_t i = 0; i < likelihood->epochs; i++) posterior->mean[i] /= sweeps;
    for (uint32_t i = 0; i < likelihood->epochs; i++)
        for (uint32_t j = i; j < likelihood->epochs; j++)
            posterior->covariance[j][i] = posterior->covariance[i][j] =
                posterior->covariance[i][j] / sweeps - posterior->mean[i] * posterior->mean[j];
}
