/* How long a sample's genealogy spends with each number of lineages, in cells of coalescent time.
 * That does not depend on the history, which only says how many generations each cell lasts. So the
 * expected length of any class of branches is linear in the cells' sizes (Griffiths and Tavaré
 * 1998). */
#ifndef COALPIPE_POPGEN_LINEAGES_H
#define COALPIPE_POPGEN_LINEAGES_H

#include <stdint.h>

/* Large numbers of lineages are grouped, so there are under 200 levels in any sample. */
struct lineages {
    uint32_t haplotypes, levels, cells;
    double *edges; /* of the cells, one more than they: 0, then a geometric series */
    double *count; /* the typical number of lineages at each level */
    double *time;  /* [level][cell]: the expected coalescent time there */
};

/* At least two haplotypes. The first cell ends well before a typical external branch does. */
void lineages_init(struct lineages *lineages, uint32_t haplotypes, uint32_t cells_per_octave);
void lineages_free(struct lineages *lineages);

/* How many of a level's lineages are expected to have from `fewest` to `most` descendants. */
double lineages_with_descendants(const struct lineages *lineages, uint32_t level, uint32_t fewest,
                                 uint32_t most);

/* Add `weight` times the expected length of such branches in each cell, in coalescent time. */
void lineages_add_branches(const struct lineages *lineages, uint32_t fewest, uint32_t most,
                           double weight, double *by_cell);

#endif
