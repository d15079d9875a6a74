/* The range of data that a model was trained on. */
#ifndef COALPIPE_TMRCA_CNN_SCOPE_H
#define COALPIPE_TMRCA_CNN_SCOPE_H

#include "stream/chunk.h"
#include "tmrca/cnn/inputs.h"

enum trait {
    TRAIT_HAPLOTYPES,
    TRAIT_NE,
    TRAIT_THETA,
    TRAIT_RHO_OVER_THETA,
    TRAIT_DIVERSITY, /* at the sites, over theta: about 1 for sequence, and far less for an array */
    TRAIT_SINGLETONS,
    TRAITS
};
extern const char *const TRAIT_NAMES[TRAITS];

/* Zeroed is empty: a trait whose `most` is 0 has not been seen. */
struct scope {
    double least[TRAITS], most[TRAITS];
};

/* The scope of one chunk. A short one says nothing of the traits that are measured at its sites. */
struct scope scope_of_chunk(const struct header *header, const struct chunk *chunk);
void scope_widen(struct scope *scope, const struct scope *other);

/* Warn of each trait of `data` that is well outside `trained` and matters to these inputs, unless
 * its bit of *warned is set; then set it. */
void scope_warn(const struct scope *trained, const struct input_set *inputs,
                const struct scope *data, const char *contig, unsigned *warned);

#endif
