/* The folded site frequency spectrum, and what a history expects of it. */
#ifndef COALPIPE_POPGEN_SPECTRUM_H
#define COALPIPE_POPGEN_SPECTRUM_H

#include "popgen/kept.h"
#include "popgen/lineages.h"
#include "stream/chunk.h"

/* Of a typical number of haplotypes with a call. Sites with another number are scaled to it. */
struct spectrum {
    uint32_t haplotypes;
    double *sites;    /* by minor count, up to half of the haplotypes */
    double mutations; /* expected on one lineage in a generation, in the sequence counted */
    double morgans;   /* its genetic length */
};

void spectrum_init(struct spectrum *spectrum, uint32_t haplotypes);
void spectrum_free(struct spectrum *spectrum);
void spectrum_add(struct spectrum *spectrum, uint32_t count, uint32_t called);

enum { MOST_SPECTRUM_BINS = 64 };

/* Counts that are taken together. Those of which next to nothing was kept are in no bin. */
struct spectrum_bin {
    uint32_t fewest, most;
    double sites, kept;
    double *branches; /* in each cell: the sites expected for each unit of its diploid size */
};

struct binned_spectrum {
    struct lineages lineages;
    struct spectrum_bin bins[MOST_SPECTRUM_BINS];
    uint32_t count;
};

void binned_spectrum_init(struct binned_spectrum *binned, const struct spectrum *spectrum,
                          struct kept kept, uint32_t cells_per_octave);
void binned_spectrum_free(struct binned_spectrum *binned);

/* The variance of a bin's sites over their mean: one branch carries several mutations, and no
 * population is quite as the model says. `rho` is that of the whole sequence. */
double spectrum_dispersion(const struct binned_spectrum *binned, uint32_t bin, double rho);

#endif
