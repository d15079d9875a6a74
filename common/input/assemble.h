/* Making a chunk from part of a stretch. */
#ifndef COALPIPE_INPUT_ASSEMBLE_H
#define COALPIPE_INPUT_ASSEMBLE_H

#include "input/cores.h"

/* Fills in a zeroed chunk, except for its pairs. */
void assemble_chunk(struct chunk *chunk, const struct stretch *stretch, const struct cut *cut,
                    const struct core_rule *rule);

#endif
