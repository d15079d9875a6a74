/* Telling SNP-array and other ascertained data from sequence. */
#ifndef COALPIPE_INPUT_THINNED_H
#define COALPIPE_INPUT_THINNED_H

#include "stream/chunk.h"

/* Are the chunk's rare alleles far too few for sequence? False where it has too few sites or
 * haplotypes to tell. The header's rates play no part, so a wrong Ne does not mislead it. */
bool chunk_looks_thinned(const struct header *header, const struct chunk *chunk);

#endif
