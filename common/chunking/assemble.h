/* Making a chunk from part of a buffer. */
#ifndef COALPIPE_CHUNKING_ASSEMBLE_H
#define COALPIPE_CHUNKING_ASSEMBLE_H

#include "chunking/cores.h"

/* Fills in a zeroed chunk, except for its pairs. */
void assemble_chunk(struct chunk *chunk, const struct contig_buffer *buffer, const struct cut *cut,
                    const struct core_rule *rule);

#endif
