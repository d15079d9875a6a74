#include "analysis/ages/prior.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "popgen/history.h"

enum { GENEALOGIES = 128 };

/* In units of 2·Ne generations. */
static double real_time(struct clock *clock, const struct header *header, double coalescent_time)
{
    return clock_generations(clock, coalescent_time) / (2 * header->ne);
}

/* Integrals over time of 1, t, log t and its square. */
enum { LENGTH, TIME, LOG, LOG_SQUARED, MOMENTS };
struct moments {
    double of[MOMENTS];
};

static struct moments moments_to(double t)
{
    double l = log(t);
    return (struct moments){{t, t * t / 2, t * (l - 1), t * (l * l - 2 * l + 2)}};
}

/* For each k, the mean moments of the time with k lineages. The waiting times are stratified: each
 * level takes every quantile once, in an order of its own. */
static struct moments *level_moments(const struct header *header, uint32_t haplotypes)
{
    double waits[GENEALOGIES];
    for (int i = 0; i < GENEALOGIES; i++) waits[i] = -log((i + 0.5) / GENEALOGIES);
    struct moments *levels = NEW(struct moments, haplotypes + 1);
    for (uint64_t tree = 0; tree < GENEALOGIES; tree++) {
        struct clock clock = {.sizes = header_sizes(header)};
        struct moments before = {0};
        double standard = 0;
        for (uint32_t k = haplotypes; k >= 2; k--) {
            uint64_t order = random_mix(k);
            standard += waits[(tree * (order | 1) + (order >> 32)) % GENEALOGIES] * 2 / k / (k - 1);
            struct moments after = moments_to(real_time(&clock, header, standard));
            for (int m = 0; m < MOMENTS; m++)
                levels[k].of[m] += (after.of[m] - before.of[m]) / GENEALOGIES;
            before = after;
        }
    }
    return levels;
}

/* One of k lineages has b of n descendants with chance C(n-b-1, k-2) / C(n-1, k-1). */
static struct prior_age age_given_count(const struct moments *levels, uint32_t n, uint32_t b)
{
    double sum[MOMENTS] = {0}, chance = 1.0 / (n - 1);
    for (uint32_t k = 2; k <= n - b + 1 && chance * n > 1e-9; k++) {
        for (int m = 0; m < MOMENTS; m++) sum[m] += k * chance * levels[k].of[m];
        if (k < n) chance *= (double)(n - b + 1 - k) / (k - 1) * k / (n - k);
    }
    double mean_log = sum[LOG] / sum[LENGTH];
    double variance = sum[LOG_SQUARED] / sum[LENGTH] - mean_log * mean_log;
    return (struct prior_age){(float)log(sum[LENGTH]), (float)log(sum[TIME] / sum[LENGTH]),
                              (float)mean_log, (float)sqrt(fmax(variance, 0))};
}

void prior_update(struct prior *prior, const struct header *header, uint32_t haplotypes)
{
    if (prior->haplotypes == haplotypes) return;
    prior->haplotypes = haplotypes;
    prior->by_count = xrealloc(prior->by_count, haplotypes, sizeof *prior->by_count);
    struct moments *levels = level_moments(header, haplotypes);
    for (uint32_t b = 1; b < haplotypes; b++)
        prior->by_count[b] = age_given_count(levels, haplotypes, b);
    free(levels);

    static const double marks[HISTORY_MARKS] = {0.003, 0.01, 0.03, 0.1, 0.3, 1, 3};
    struct clock clock = {.sizes = header_sizes(header)};
    for (int i = 0; i < HISTORY_MARKS; i++)
        prior->marks[i] = (float)log(real_time(&clock, header, marks[i]) / marks[i]);
}

void prior_free(struct prior *prior)
{
    free(prior->by_count);
    *prior = (struct prior){0};
}

const struct prior_age *prior_at(const struct prior *prior, uint32_t count, uint32_t called)
{
    uint64_t scaled = ((uint64_t)count * prior->haplotypes + called / 2) / called;
    return &prior->by_count[MIN(MAX(scaled, 1), prior->haplotypes - 1)];
}
