#include "analysis/ages/prior.h"

#include <math.h>
#include <stdlib.h>

#include "popgen/history.h"
#include "popgen/lineages.h"

enum { CELLS_PER_OCTAVE = 3 };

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

/* For each level, the expected moments of the time spent there. */
static struct moments *level_moments(const struct header *header, const struct lineages *lineages)
{
    struct moments *levels = NEW(struct moments, lineages->levels), before = {0};
    struct clock clock = {.sizes = header_sizes(header)};
    for (size_t c = 0; c < lineages->cells; c++) {
        struct moments after = moments_to(real_time(&clock, header, lineages->edges[c + 1]));
        double width = lineages->edges[c + 1] - lineages->edges[c];
        for (size_t level = 0; level < lineages->levels; level++)
            for (int m = 0; m < MOMENTS; m++)
                levels[level].of[m] += lineages->time[level * lineages->cells + c] / width *
                                       (after.of[m] - before.of[m]);
        before = after;
    }
    return levels;
}

static struct prior_age age_given_count(const struct lineages *lineages,
                                        const struct moments *levels, uint32_t count)
{
    double sum[MOMENTS] = {0};
    for (uint32_t level = 0; level < lineages->levels; level++) {
        double branches = lineages_with_descendants(lineages, level, count, count);
        for (int m = 0; m < MOMENTS; m++) sum[m] += branches * levels[level].of[m];
    }
    double mean_log = sum[LOG] / sum[LENGTH];
    double variance = sum[LOG_SQUARED] / sum[LENGTH] - mean_log * mean_log;
    return (struct prior_age){(float)log(sum[LENGTH]), (float)log(sum[TIME] / sum[LENGTH]),
                              (float)mean_log, (float)sqrt(fmax(variance, 0))};
}

static struct prior_age between(struct prior_age a, struct prior_age b, float share)
{
    return (struct prior_age){a.log_branch + share * (b.log_branch - a.log_branch),
                              a.log_mean + share * (b.log_mean - a.log_mean),
                              a.mean_log + share * (b.mean_log - a.mean_log),
                              a.sd_log + share * (b.sd_log - a.sd_log)};
}

/* Counts are worked out ever further apart, and those between them interpolated. */
static void fill_counts(struct prior *prior, const struct header *header)
{
    struct lineages lineages;
    lineages_init(&lineages, prior->haplotypes, CELLS_PER_OCTAVE);
    struct moments *levels = level_moments(header, &lineages);
    for (uint32_t last = 0, count; last + 1 < prior->haplotypes; last = count) {
        count = MIN(last + 1 + last / 12, prior->haplotypes - 1);
        prior->by_count[count] = age_given_count(&lineages, levels, count);
        for (uint32_t k = last + 1; k < count; k++)
            prior->by_count[k] = between(prior->by_count[last], prior->by_count[count],
                                         (float)(k - last) / (float)(count - last));
    }
    free(levels);
    lineages_free(&lineages);
}

void prior_update(struct prior *prior, const struct header *header, uint32_t haplotypes)
{
    if (prior->haplotypes == haplotypes) return;
    prior->haplotypes = haplotypes;
    prior->by_count = xrealloc(prior->by_count, haplotypes, sizeof *prior->by_count);
    fill_counts(prior, header);

    static const double marks[HISTORY_MARKS] = {0.0007, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3};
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
    uint64_t scaled = called == prior->haplotypes
                          ? count
                          : ((uint64_t)count * prior->haplotypes + called / 2) / called;
    return &prior->by_count[MIN(MAX(scaled, 1), prior->haplotypes - 1)];
}
