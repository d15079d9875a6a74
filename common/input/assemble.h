/* Making a chunk from part of a stretch. */
#ifndef COALPIPE_INPUT_ASSEMBLE_H
#define COALPIPE_INPUT_ASSEMBLE_H

#include "input/cores.h"

/* Fills in a zeroed chunk, except for its pairs. `gaps` are left out of the callable sequence. */
void assemble_chunk(struct chunk *chunk, const struct stretch *stretch, const struct cut *cut,
                    const struct core_rule *rule, const struct intervals *gaps);

/* What is observed from the stretch's site `first` up to `end`. The caller frees the set. */
struct intervals observed_between(const struct stretch *stretch, uint32_t first, uint32_t end,
                                  const struct intervals *gaps);

#endif
