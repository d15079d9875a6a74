/* How much of each step a pair has been observed in, where haplotypes differ in that.
 *
 * A step is sampled at PROBES evenly spaced positions. A haplotype is hidden at a probe that lies
 * in one of its sample's gaps, or whose nearest site it has no call at: a missing call loses a
 * chance of a difference, so the pair must lose that site's share of the sequence with it. */
#ifndef COALPIPE_TMRCA_FILTER_PROBES_H
#define COALPIPE_TMRCA_FILTER_PROBES_H

#include "tmrca/filter/steps.h"

enum { PROBES = 4 };

struct probes {
    uint64_t *hidden; /* `words` a haplotype, bit PROBES · step + i; NULL if none is hidden */
    size_t words;
    float (*shares)[PROBES]; /* of each step's callable sequence */
};

struct probes probes_place(const struct header *header, const struct chunk *chunk,
                           const struct steps *steps);
void probes_free(struct probes *probes);

#endif
