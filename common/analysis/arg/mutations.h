/* Placing a chunk's variants on its trees, with the fewest mutations that give the calls. */
#ifndef COALPIPE_ANALYSIS_ARG_MUTATIONS_H
#define COALPIPE_ANALYSIS_ARG_MUTATIONS_H

#include "analysis/arg/piece.h"
#include "analysis/arg/tables.h"

/* Add a site for each position of an observed SNP in the chunk's core, and its mutations. Their
 * nodes are those of the piece, which is the chunk's and has trees. */
void mutations_place(struct tables *tables, const struct header *header, const struct chunk *chunk,
                     const struct piece *piece);

#endif
