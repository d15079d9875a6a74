/* Finding the allele counts that a file has dropped, from the spectrum of all its samples.
 *
 * Under any history, each count of the minor allele is expected at least as often as the next. So
 * where the rarest counts are far fewer than later ones, they were filtered out. */
#ifndef COALPIPE_POPGEN_FREQUENCY_FILTER_H
#define COALPIPE_POPGEN_FREQUENCY_FILTER_H

#include "popgen/kept.h"

/* By minor count, up to `most`. Neighbours with the same carriers lie on one branch, so they are
 * one piece of evidence: `branches` counts them once. */
struct panel_spectrum {
    uint32_t most;
    double *sites, *branches;
};

/* Owned. Zeroed keeps everything. */
struct kept_knots {
    struct kept_knot at[MOST_KEPT_KNOTS];
    uint32_t count;
};

static inline struct kept kept_of(const struct kept_knots *knots)
{
    return (struct kept){knots->at, knots->count};
}

/* A filter that dropped every count below this one. */
struct kept_knots kept_from(uint32_t least);
/* Coverage so low that each copy of an allele is missed with this chance. */
struct kept_knots kept_by_coverage(double loss);

/* `haplotypes` have a call, typically. *log_chance becomes that of the strongest test, base 10. */
struct kept_knots find_frequency_filter(const struct panel_spectrum *spectrum, uint32_t haplotypes,
                                        double *log_chance);

/* What a filter on a panel's counts leaves of the variants of `chosen` of its haplotypes. */
struct kept_knots kept_in_subset(const struct panel_spectrum *spectrum, uint32_t haplotypes,
                                 struct kept kept, uint32_t chosen);

#endif
