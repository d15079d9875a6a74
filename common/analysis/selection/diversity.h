/* The diversity around a place, over what the history implies. Background selection lowers it for
 * much further than a sweep does, so it tells the local size. */
#ifndef COALPIPE_ANALYSIS_SELECTION_DIVERSITY_H
#define COALPIPE_ANALYSIS_SELECTION_DIVERSITY_H

#include "analysis/ages/features.h"

/* Sites of all kinds, those with a rare minor allele, and their heterozygosity. */
enum measure { SITES, RARE_SITES, HETEROZYGOSITY, MEASURES };

struct local_diversity {
    const struct sample_context *sample;
    double (*before)[MEASURES]; /* sums over the sites before each, and over all */
    double expected[MEASURES];  /* in one unit of θ */
};

/* Borrows the sample, which has its chunk. */
struct local_diversity local_diversity_of(const struct sample_context *sample);
void local_diversity_free(struct local_diversity *diversity);

/* All are logs: of each measure over its expectation, of ρ over θ, and of the share of the reach
 * that the chunk covers. */
struct region {
    float measures[MEASURES], recombination, covered;
};

/* Within `reach` of θ on each side of a site. */
struct region region_around(const struct local_diversity *diversity, uint32_t site, double reach);

#endif
