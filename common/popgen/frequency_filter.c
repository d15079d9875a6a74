#include "popgen/frequency_filter.h"

#include <math.h>

#include "popgen/limits.h"
#include "stats/binomial.h"
#include "stats/gamma.h"

/* Relatives and hidden duplicates may take this much from the rarest counts, by nature. */
static const double NATURAL_DIP = 0.6;
/* Below a sharp edge, strays such as third alleles may come to this share of the octave above. */
static const double STRAYS = 0.02;
static const double NEARLY_ALL = 0.97, STEEPEST = 1.8;

/* Knots lie at every count at first, and then ever further apart. */
static uint32_t next_count(uint32_t count)
{
    return count + 1 + count / 4;
}

static void add_knot(struct kept_knots *knots, uint32_t count, double share)
{
    if (knots->count) share = fmax(share, knots->at[knots->count - 1].share);
    knots->at[knots->count++] = (struct kept_knot){count, round(100 * fmin(share, 1)) / 100};
}

struct kept_knots kept_from(uint32_t least)
{
    struct kept_knots knots = {0};
    if (least > 1) add_knot(&knots, least - 1, 0);
    return knots;
}

struct kept_knots kept_by_coverage(double loss)
{
    struct kept_knots knots = {0};
    for (uint32_t k = 1; 1 - pow(loss, k) < NEARLY_ALL && k < 200; k = next_count(k))
        add_knot(&knots, k, 1 - pow(loss, k));
    return knots;
}

/* From `first` up to `end`. */
static double sum_of(const double *by_count, uint32_t most, uint32_t first, uint32_t end)
{
    double sum = 0;
    for (uint32_t k = first; k < MIN(end, most + 1); k++) sum += by_count[k];
    return sum;
}

/* That the counts from `first` up to `edge` have so few branches beside the octave from there. */
static double log_chance_of_dip(const struct panel_spectrum *spectrum, uint32_t half,
                                uint32_t first, uint32_t edge, double dip)
{
    uint32_t end = MIN(2 * edge, half + 1);
    double below = sum_of(spectrum->branches, spectrum->most, first, edge);
    double above = sum_of(spectrum->branches, spectrum->most, edge, end), width = end - edge;
    return binomial_log_tail(above, above + below, width / (width + dip * (edge - first)));
}

/* The lowest count that is more than a stray. */
static uint32_t sharp_edge(const struct panel_spectrum *spectrum, uint32_t half)
{
    uint32_t edge = 1;
    double below = 0, all = sum_of(spectrum->branches, spectrum->most, 1, half + 1);
    for (uint32_t k = 1; k <= half && below <= STRAYS * all; below += spectrum->branches[k++]) {
        if (spectrum->branches[k] == 0) continue;
        double above = sum_of(spectrum->branches, spectrum->most, k, 2 * k);
        if (below <= STRAYS * above && (edge == 1 || spectrum->branches[k] >= below)) edge = k;
    }
    return edge;
}

/* The sites that there would be at count `k`, by those of the octave from `edge` and this slope. */
static double extrapolated(const struct panel_spectrum *spectrum, uint32_t haplotypes,
                           uint32_t edge, double slope, double k)
{
    uint32_t end = MIN(2 * edge, haplotypes / 2 + 1);
    double expected = 0;
    for (uint32_t j = edge; j < end; j++) expected += pow(j, -slope) + pow(haplotypes - j, -slope);
    return sum_of(spectrum->sites, spectrum->most, edge, end) / expected *
           (pow(k, -slope) + pow(haplotypes - k, -slope));
}

/* A file that was cut from a larger, filtered panel has a ramp in place of an edge. Returns the
 * count at which it levels off, or 0 if there is none. */
static uint32_t ramp_end(const struct panel_spectrum *spectrum, uint32_t half, uint32_t edge,
                         double *log_chance)
{
    uint32_t peak = 0;
    double least = 0, highest = 0;
    for (uint32_t k = next_count(edge); 2 * k <= half; k = next_count(k)) {
        least = fmin(least, log_chance_of_dip(spectrum, half, edge, k, NATURAL_DIP));
        double density =
            sum_of(spectrum->branches, spectrum->most, k, k + 1 + k / 2) / (1 + k / 2.0);
        if (density > highest) highest = density, peak = k;
    }
    *log_chance = fmin(*log_chance, least);
    return least <= FILTERED_LOG_CHANCE ? MIN(peak + 1 + peak / 2, half * 2 / 3) : 0;
}

struct kept_knots find_frequency_filter(const struct panel_spectrum *spectrum, uint32_t haplotypes,
                                        double *log_chance)
{
    uint32_t half = MIN(haplotypes / 2, spectrum->most), edge = sharp_edge(spectrum, half);
    *log_chance = edge > 1 ? log_chance_of_dip(spectrum, half, 1, edge, 1) : 0;
    if (*log_chance > FILTERED_LOG_CHANCE) edge = 1;
    struct kept_knots knots = kept_from(edge);
    uint32_t end = ramp_end(spectrum, half, edge, log_chance);
    for (uint32_t k = edge; k < end; k = next_count(k)) {
        uint32_t first = MAX(k - k / 8, edge), last = k + k / 8;
        double sites =
            sum_of(spectrum->sites, spectrum->most, first, last + 1) / (last + 1 - first);
        add_knot(&knots, k, sites / extrapolated(spectrum, haplotypes, end, 1, k));
    }
    return knots;
}

static double log_choose(double n, double k)
{
    return log_gamma(n + 1) - log_gamma(k + 1) - log_gamma(n - k + 1);
}

/* That `chosen` of the haplotypes have `k` of an allele's `copies`, or all but `k`. */
static double chance_of_minor(double haplotypes, double copies, double chosen, double k)
{
    double chance = 0;
    for (int side = 0; side < 2; side++, k = chosen - k)
        if (k <= copies && chosen - k <= haplotypes - copies)
            chance += exp(log_choose(copies, k) + log_choose(haplotypes - copies, chosen - k) -
                          log_choose(haplotypes, chosen));
    return chance;
}

/* How fast the spectrum falls just above what was lost: faster in a population that has grown. */
static double slope_above(const struct panel_spectrum *spectrum, uint32_t half, uint32_t edge)
{
    double near = sum_of(spectrum->sites, spectrum->most, edge, 2 * edge);
    double far = sum_of(spectrum->sites, spectrum->most, 2 * edge, 4 * edge);
    return 8 * edge > half ? 1 : fmin(fmax(1 + log2((near + 10) / (far + 10)), 1), STEEPEST);
}

struct kept_knots kept_in_subset(const struct panel_spectrum *spectrum, uint32_t haplotypes,
                                 struct kept kept, uint32_t chosen)
{
    struct kept_knots knots = {0};
    uint32_t half = MIN(haplotypes / 2, spectrum->most);
    uint32_t edge = kept.count ? MIN((uint32_t)kept.knots[kept.count - 1].count + 1, half) : 0;
    double slope = edge ? slope_above(spectrum, half, edge) : 1;
    for (uint32_t k = 1; edge && k <= chosen / 2; k += 1 + k / 6) {
        double seen = 0, lost = 0;
        for (uint32_t first = 1, end; first <= half; first = end) {
            end = MIN(first + 1 + first / 32, first < edge ? edge : half + 1);
            uint32_t middle = (first + end) / 2;
            double chance = chance_of_minor(haplotypes, middle, chosen, k);
            seen += chance * sum_of(spectrum->sites, spectrum->most, first, end);
            if (first < edge)
                lost += chance * (end - first) * (1 - kept_share(kept, middle)) *
                        extrapolated(spectrum, haplotypes, edge, slope, middle);
        }
        if (seen >= NEARLY_ALL * (seen + lost) || knots.count == MOST_KEPT_KNOTS) break;
        if (knots.count == 1 && knots.at[0].share == 0 && seen < 0.005 * lost) knots.count = 0;
        add_knot(&knots, k, seen / (seen + lost));
    }
    return knots;
}
