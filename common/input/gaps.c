/* A gap must be implausible twice over, at the density of the sites around it. It must be very many
 * spacings long, which covers real variation in diversity. And it must be improbable even if one
 * genealogy spanned it, which covers runs of homozygosity in a small sample. */
#include "input/gaps.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_BP = 2000, LEAST_SPACINGS = 200, LEAST_NEIGHBOURS = 16, AMPLE_HAPLOTYPES = 16 };
static const double MOST_CHANCE = 1e-9;

/* That n haplotypes have no segregating site where `expected` are due, without recombination
 * (Watterson 1975). More haplotypes than the ample number would only make it smaller still. */
static double chance_of_none(double expected, uint32_t haplotypes)
{
    uint32_t n = MIN(haplotypes, AMPLE_HAPLOTYPES);
    double harmonic = 0, chance = 1;
    for (uint32_t k = 1; k < n; k++) harmonic += 1.0 / k;
    for (uint32_t k = 1; k < n; k++) chance *= k / (k + expected / harmonic);
    return chance;
}

/* The fewest mean spacings that make a gap. */
static double spacings_needed(uint32_t haplotypes)
{
    double needed = LEAST_SPACINGS;
    while (needed < (double)MOST_POSITION && chance_of_none(needed, haplotypes) > MOST_CHANCE)
        needed *= 1.25;
    return needed;
}

/* The mean spacing is taken from the median, which other gaps hardly move. */
static bool is_longer_than(const struct stretch *stretch, uint32_t site, double spacings)
{
    uint32_t first = site > GAP_CONTEXT ? site - GAP_CONTEXT + 1 : 1;
    uint32_t end = MIN(site + GAP_CONTEXT, stretch->site_count), close = 0;
    uint32_t median_at_most = (uint32_t)(stretch->spacings[site] * M_LN2 / spacings);
    for (uint32_t s = first; s < end; s++) close += stretch->spacings[s] <= median_at_most;
    return end - first > LEAST_NEIGHBOURS && 2 * close > end - first;
}

struct intervals gaps_find(const struct stretch *stretch, uint32_t first, uint32_t end)
{
    struct intervals gaps = {0};
    for (uint32_t s = first + 1; s < end; s++) {
        const struct site *right = &stretch->sites[s], *left = right - 1;
        if (stretch->spacings[s] < LEAST_BP || !is_longer_than(stretch, s, LEAST_SPACINGS))
            continue;
        if (is_longer_than(stretch, s, spacings_needed(MAX(left->called, right->called))))
            intervals_add(&gaps, (struct interval){left->position + 1, right->position});
    }
    return gaps;
}
