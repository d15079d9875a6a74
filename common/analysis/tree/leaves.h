/* The table that says what each leaf of a local tree is: its population, and its allele. */
#ifndef COALPIPE_ANALYSIS_TREE_LEAVES_H
#define COALPIPE_ANALYSIS_TREE_LEAVES_H

#include "base/output.h"
#include "formats/roster.h"

#define LEAVES_HEADER "chrom\tasked\thaplotype\tpopulation\tid\tallele\tcarrier\n"

/* A row for each of the `wanted` haplotypes that is present. */
void write_leaves(struct output *out, const struct header *header, const struct chunk *chunk,
                  const struct roster *roster, const bool *wanted, int64_t position);

#endif
