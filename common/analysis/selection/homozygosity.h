/* How far two haplotypes stay identical on both sides of a common allele, on average over the pairs
 * that carry it and over those that do not. iHS and nSL are ratios of such means. */
#ifndef COALPIPE_ANALYSIS_SELECTION_HOMOZYGOSITY_H
#define COALPIPE_ANALYSIS_SELECTION_HOMOZYGOSITY_H

#include "popgen/columns.h"

/* In ρ and in common alleles; and the root of each side's, which a few close relatives sway less.
 */
enum { IN_RHO, IN_ALLELES, ROOT_RHO, ROOT_ALLELES, LENGTH_MEASURES };
typedef float lengths __attribute__((vector_size(LENGTH_MEASURES * sizeof(float))));

struct homozygosity {
    uint32_t *marker_of; /* each site; NO_INDEX if its allele is not common */
    lengths (*means)[2]; /* by marker: without the chunk's allele, and with it */
};

struct homozygosity homozygosity_of(const struct columns *columns);
void homozygosity_free(struct homozygosity *homozygosity);

#endif
