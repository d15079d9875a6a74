/* Telling SNP-array and other ascertained data from sequence. */
#ifndef COALPIPE_POPGEN_THINNED_H
#define COALPIPE_POPGEN_THINNED_H

#include "stream/chunk.h"

/* Has the chunk next to no rare alleles, or sparse sites with too much recombination between them
 * for sequence? False where it has too few sites or haplotypes to tell. Ne plays no part. */
bool chunk_looks_thinned(const struct header *header, const struct chunk *chunk);

#endif
