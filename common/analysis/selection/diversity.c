#include "analysis/selection/diversity.h"

#include <math.h>

#include "base/order.h"
#include "popgen/kept.h"

static const double RARE = 0.1; /* a minor allele's frequency */

static void add_sites(double sums[MEASURES], double sites, double count, double called)
{
    sums[SITES] += sites;
    sums[RARE_SITES] += sites * (fmin(count, called - count) <= fmax(RARE * called, 1));
    sums[HETEROZYGOSITY] += sites * 2 * count * (called - count) / (called * fmax(called - 1, 1));
}

struct local_diversity local_diversity_of(const struct sample_context *sample)
{
    const struct chunk *chunk = sample->chunk;
    struct local_diversity diversity = {.sample = sample};
    diversity.before = xcalloc((size_t)chunk->site_count + 1, sizeof *diversity.before);
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        for (int m = 0; m < MEASURES; m++) diversity.before[s + 1][m] = diversity.before[s][m];
        add_sites(diversity.before[s + 1], 1, chunk->sites[s].count,
                  MAX(chunk->sites[s].called, 1));
    }
    uint32_t n = sample->prior.haplotypes;
    for (uint32_t k = 1; k < n; k++) {
        double kept = kept_share(header_kept(sample->header), MIN(k, n - k));
        add_sites(diversity.expected, kept * expf(sample->prior.by_count[k].log_branch) / 2, k, n);
    }
    return diversity;
}

void local_diversity_free(struct local_diversity *diversity)
{
    free(diversity->before);
}

static int by_theta(const void *place, const void *theta)
{
    return COMPARE(((const struct place *)place)->theta, *(const double *)theta);
}

/* A few units of θ that are as expected steady each ratio. An array's sites say nothing. */
struct region region_around(const struct local_diversity *diversity, uint32_t site, double reach)
{
    const double steadying = 3, least_rho = 0.01;
    const struct sample_context *sample = diversity->sample;
    const struct place *places = sample->columns.places;
    size_t count = sample->chunk->site_count;
    double from = fmax(places[site].theta - reach, 0);
    double to = fmin(places[site].theta + reach, places[count - 1].theta);
    size_t first = MIN(lower_bound(&from, places, site, sizeof *places, by_theta), site);
    size_t last =
        site + lower_bound(&to, places + site, count - 1 - site, sizeof *places, by_theta);
    double theta = to - from, spanned = places[last].theta - places[first].theta + 0.1;
    struct region region = {
        .recombination =
            logf((float)(least_rho + (places[last].rho - places[first].rho) / spanned)),
        .covered = logf((float)((theta + steadying) / (2 * reach + steadying)))};
    if (sample_is_array(sample)) return region;
    for (int m = 0; m < MEASURES; m++) {
        double seen = diversity->before[last + 1][m] - diversity->before[first][m];
        double expected = diversity->expected[m];
        region.measures[m] =
            logf((float)((seen + steadying * expected + 1) / ((theta + steadying) * expected + 1)));
    }
    return region;
}
