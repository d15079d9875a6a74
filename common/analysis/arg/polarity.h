/* Which allele of each site is the derived one, which decides where the trees have their roots. */
#ifndef COALPIPE_ANALYSIS_ARG_POLARITY_H
#define COALPIPE_ANALYSIS_ARG_POLARITY_H

#include "stream/chunk.h"

/* A row of bits, which the caller frees: the sites, flanks included, whose carriers have the
 * ancestral allele. */
uint64_t *inverted_sites(const struct header *header, const struct chunk *chunk);

#endif
