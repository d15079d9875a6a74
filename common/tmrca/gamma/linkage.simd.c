#include "tmrca/gamma/linkage.h"

#include <stdlib.h>

#include "popgen/gametes.h"

/* Keeps a conflict across a flat stretch of the map finite. */
static const double LEAST_RHO = 0.02;

/* Each shared site is compared with the one a `lag` further on, a band at a time. Every field has
 * an array of its own, so that the compiler can work in vectors. */
enum { BAND = 128 };
enum sum { TWINS, INSIDE, OUTSIDE, CONFLICTS, NEAR_CONFLICTS, SUMS };

struct comparisons {
    int32_t both[BAND], first[BAND], second[BAND], neither[BAND];
    float of_first[SUMS][BAND];
};

struct shared_sites {
    const struct columns *columns;
    struct allele *alleles;
    int32_t *counts;
    double *rho;
    float *sums[SUMS];
    double *breaks, *broad_breaks; /* as differences, for the gap after each site */
};

static inline void count_band(struct comparisons *band, const struct shared_sites *shared,
                              size_t first, size_t count, size_t lag)
{
    size_t length = shared->columns->words;
    int32_t present = (int32_t)shared->columns->present;
    for (size_t i = 0, s = first; i < count; i++, s++) {
        struct gametes g = count_gametes(shared->alleles[s], shared->alleles[s + lag], length,
                                         shared->counts[s], shared->counts[s + lag], present);
        band->both[i] = g.both, band->first[i] = g.first;
        band->second[i] = g.second, band->neither[i] = g.neither;
    }
}

static inline void judge_band(struct comparisons *restrict band, size_t count, float nearness,
                              float present)
{
    for (size_t i = 0; i < count; i++) {
        struct gametes g = {band->both[i], band->first[i], band->second[i], band->neither[i]};
        int32_t rarest = MAX(gametes_rarest(g), 0),
                nested = ((g.both != 0) | (g.neither == 0)) & (rarest == 0);
        band->of_first[TWINS][i] = (float)(nested & (((g.first | g.second) == 0) | (g.both == 0)));
        band->of_first[INSIDE][i] = (float)(nested & (g.first != 0) & (g.second == 0));
        band->of_first[OUTSIDE][i] = (float)(nested & (g.second != 0) & (g.first == 0));
        band->of_first[CONFLICTS][i] = (float)(rarest > 0);
        band->of_first[NEAR_CONFLICTS][i] = nearness * (float)rarest / present;
    }
}

static inline void add_floats(float *restrict sums, const float *restrict terms, size_t count)
{
    for (size_t i = 0; i < count; i++) sums[i] += terms[i];
}

/* A conflict is spread evenly over the genetic distance that it spans. */
static inline void add_breaks(double *sums, const double *rho, const float *weights, float factor,
                              size_t count, size_t lag)
{
    double densities[BAND];
    for (size_t i = 0; i < count; i++)
        densities[i] = factor * weights[i] / (rho[i + lag] - rho[i] + LEAST_RHO);
    for (size_t i = 0; i < count; i++) sums[i] += densities[i];
    for (size_t i = 0; i < count; i++) sums[i + lag] -= densities[i];
}

static void compare_band(const struct shared_sites *shared, size_t first, size_t count, size_t lag)
{
    static const enum sum mirrored[SUMS] = {TWINS, OUTSIDE, INSIDE, CONFLICTS, NEAR_CONFLICTS};
    struct comparisons band;
    float nearness = 1.0F / (float)lag;
    count_band(&band, shared, first, count, lag);
    judge_band(&band, count, nearness, (float)shared->columns->present);
    for (int sum = 0; sum < SUMS; sum++) {
        add_floats(shared->sums[sum] + first, band.of_first[sum], count);
        add_floats(shared->sums[mirrored[sum]] + first + lag, band.of_first[sum], count);
    }
    const double *rho = shared->rho + first;
    add_breaks(shared->breaks + first, rho, band.of_first[CONFLICTS], nearness, count, lag);
    add_breaks(shared->broad_breaks + first, rho, band.of_first[NEAR_CONFLICTS], 1, count, lag);
}

static void spread_to_sites(const struct shared_sites *shared, uint32_t site_count,
                            struct linkage *sites)
{
    const struct columns *columns = shared->columns;
    float *const *sums = shared->sums;
    for (size_t i = 0; i < columns->shared_count; i++) {
        struct linkage *site = &sites[columns->shared[i]];
        site->twins = sums[TWINS][i], site->inside = sums[INSIDE][i],
        site->outside = sums[OUTSIDE][i];
        site->conflicts = sums[CONFLICTS][i], site->near_conflicts = sums[NEAR_CONFLICTS][i];
        site[1].breaks = shared->breaks[i], site[1].broad_breaks = shared->broad_breaks[i];
    }
    for (uint32_t s = 1; s <= site_count; s++) {
        sites[s].breaks += sites[s - 1].breaks;
        sites[s].broad_breaks += sites[s - 1].broad_breaks;
    }
}

void ISA_NAME(linkage_find)(const struct columns *columns, uint32_t site_count,
                            struct linkage *sites)
{
    size_t count = columns->shared_count;
    struct shared_sites shared = {columns,
                                  NEW(struct allele, count),
                                  NEW(int32_t, count),
                                  NEW(double, count),
                                  .breaks = NEW(double, count),
                                  .broad_breaks = NEW(double, count)};
    for (int sum = 0; sum < SUMS; sum++) shared.sums[sum] = NEW(float, count);
    for (size_t i = 0; i < count; i++) {
        shared.alleles[i] = genotypes_allele(columns->genotypes, columns->shared[i]);
        shared.counts[i] = (int32_t)columns->sites[columns->shared[i]].count;
        shared.rho[i] = columns->places[columns->shared[i]].rho;
    }
    for (size_t first = 0; first < count; first += BAND)
        for (size_t lag = 1; lag <= LINKAGE_REACH && first + lag < count; lag++)
            compare_band(&shared, first, MIN(BAND, count - first - lag), lag);
    spread_to_sites(&shared, site_count, sites);
    for (int sum = 0; sum < SUMS; sum++) free(shared.sums[sum]);
    FREE_ALL(shared.alleles, shared.counts, shared.rho, shared.breaks, shared.broad_breaks);
}
