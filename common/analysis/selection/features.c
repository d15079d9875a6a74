#include "analysis/selection/features.h"

#include <math.h>
#include <string.h>

#include "popgen/history.h"

/* In θ; for humans, about 10 kb, 50 kb, 200 kb and 800 kb to each side. */
enum { CLOSE, NEAR, FAR, WIDE, REACHES };
static const double REACH[REACHES] = {8, 32, 128, 512};

struct sweep_context sweep_context_of(const struct sample_context *sample)
{
    return (struct sweep_context){local_diversity_of(sample), homozygosity_of(&sample->columns)};
}

void sweep_context_free(struct sweep_context *context)
{
    local_diversity_free(&context->diversity);
    homozygosity_free(&context->homozygosity);
}

uint32_t site_near(const struct chunk *chunk, const struct target *target)
{
    if (target->site != NO_INDEX) return target->site;
    int64_t position = chunk->variants[target->variant].position;
    return MIN(FIRST_FROM(chunk->sites, chunk->site_count, position), chunk->site_count - 1);
}

static float log_coalescent_time(struct clock *clock, double generations)
{
    return logf((float)clock_coalescent_time(clock, generations));
}

static void circumstances(const struct sample_context *sample, const struct target *target,
                          const struct region regions[REACHES], float features[CIRCUMSTANCES])
{
    const struct header *header = sample->header;
    const struct prior_age *prior = prior_at(&sample->prior, target->count, target->called);
    struct clock clock = {.sizes = header_sizes(header)};
    float n = (float)target->called, k = (float)target->count;
    const float own[OWN_CIRCUMSTANCES] = {
        logf(n),
        logf(k),
        logf(k / (n - k)),
        k / n,
        1 / k,
        1 / (n - k),
        prior->mean_log,
        prior->sd_log,
        log_coalescent_time(&clock, 2 * header->ne * expf(prior->mean_log)),
        (float)(target->polarity == POLARITY_UNKNOWN),
        (float)(header->pair_choice == PAIRS_NEAR),
        (float)(header->pair_choice == PAIRS_RANDOM),
        1 - n / (float)sample->prior.haplotypes,
        regions[CLOSE].recombination,
        regions[NEAR].recombination,
        regions[FAR].recombination,
        regions[WIDE].recombination,
        regions[FAR].measures[RARE_SITES],
        regions[WIDE].measures[SITES],
        regions[WIDE].measures[RARE_SITES],
        regions[FAR].covered,
        regions[WIDE].covered,
        (float)log1p(oldest_carrier(sample, target) / (2 * header->ne * expf(prior->mean_log))),
    };
    memcpy(features, own, sizeof own);
    memcpy(features + OWN_CIRCUMSTANCES, sample->features, sizeof sample->features);
}

/* In coalescent time, a neutral genealogy is the same under any history. */
static float *add_coalescent_quantiles(const struct header *header, const struct spread *spread,
                                       float *to)
{
    static const double levels[] = {0.04, 0.15, 0.5, 0.85, 0.96};
    struct clock clock = {.sizes = header_sizes(header)};
    for (size_t level = 0, i = 0; level < COUNT_OF(levels); level++) {
        while ((double)spread_below(spread, (uint32_t)i) < levels[level] * (double)spread->total)
            i++;
        *to++ = i ? log_coalescent_time(&clock, exp(bin_log_time(spread->bins[i - 1]))) : 0;
    }
    return to;
}

/* The other allele's haplotypes show the local size and rates, whatever the user said of them. */
static float *add_lengths(const struct homozygosity *homozygosity, const struct target *target,
                          float *to)
{
    const float least = 0.01F;
    uint32_t marker = target->site == NO_INDEX ? NO_INDEX : homozygosity->marker_of[target->site];
    memset(to, 0, LENGTH_FEATURES * sizeof *to);
    to[0] = (float)(marker != NO_INDEX);
    for (int m = 0; marker != NO_INDEX && m < LENGTH_MEASURES; m++) {
        float derived = homozygosity->means[marker][!target->flipped][m] + least;
        to[1 + 2 * m] = logf(derived);
        to[2 + 2 * m] = logf(derived / (homozygosity->means[marker][target->flipped][m] + least));
    }
    return to + LENGTH_FEATURES;
}

bool sweep_features(const struct dating *dating, const struct sweep_context *context, size_t t,
                    struct spread spreads[SIDES], float features[SWEEP_FEATURES])
{
    const struct sample_context *sample = &dating->sample;
    const struct target *target = &dating->targets[t];
    if (target->fixed || target->count < 2) return false;
    struct bound bounds[SIDES];
    dating_bounds(dating, t, spreads, bounds);
    if (!spreads[CONCORDANT].total) return false;
    struct region regions[REACHES];
    for (int r = 0; r < REACHES; r++)
        regions[r] = region_around(&context->diversity, site_near(sample->chunk, target), REACH[r]);
    circumstances(sample, target, regions, features);

    float *next = features + CIRCUMSTANCES;
    *next++ = regions[WIDE].measures[HETEROZYGOSITY]; /* a strong sweep lowers even this */
    for (int side = 0; side < SIDES; side++)
        next = add_coalescent_quantiles(sample->header, &spreads[side], next);
    for (int r = CLOSE; r <= FAR; r++) {
        *next++ = regions[r].measures[SITES];
        *next++ = regions[r].measures[HETEROZYGOSITY];
    }
    *next++ = regions[NEAR].measures[RARE_SITES];
    next = add_lengths(&context->homozygosity, target, next);
    pair_features(sample, target, spreads, bounds, next);
    return true;
}
