/* How many of the given ancestral alleles are wrong. Most variants are rare, so a few wrong
 * ancestors heap up at the far end of the spectrum, where true derived alleles are fewest. */
#ifndef COALPIPE_POPGEN_WRONG_ANCESTORS_H
#define COALPIPE_POPGEN_WRONG_ANCESTORS_H

#include "popgen/kept.h"
#include "stream/chunk.h"

enum { FREQUENCY_BINS = 40 };

/* The sites of one confidence, by the frequency of the allele given as derived. Zeroed is empty. */
struct unfolded {
    double sites[FREQUENCY_BINS];
};

void unfolded_add(struct unfolded *unfolded, const struct site *site);

/* For a sample of `haplotypes`. With few data it comes near to `usual`. It has two digits. */
double wrong_ancestors(const struct unfolded *unfolded, uint32_t haplotypes, struct kept kept,
                       double usual);

#endif
