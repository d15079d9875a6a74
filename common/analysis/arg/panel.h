/* The haplotypes from which a chunk's trees are built: those present, as leaves, with the derived
 * allele inferred, missing calls imputed and likely genotype errors undone. Mutations are placed
 * from the calls as they came, not from these. */
#ifndef COALPIPE_ANALYSIS_ARG_PANEL_H
#define COALPIPE_ANALYSIS_ARG_PANEL_H

#include "analysis/arg/networks.h"
#include "popgen/columns.h"

struct panel {
    uint32_t leaves, sites;
    size_t row_words, column_words;
    uint64_t *rows, *columns; /* the derived alleles, by leaf and by site */
    uint32_t *counts;         /* these two have an entry even without sites */
    struct place *places;     /* from the first site */

    struct time_scale *time_scales;

    /* Row k marks the sites with from 2 to 2^k - 1 carriers. */
    uint64_t *rarer;
    uint32_t levels;
};

/* It depends on the chunk's sites alone, and not on where its core lies among them. */
void panel_init(struct panel *panel, const struct header *header, const struct chunk *chunk);
void arg_panel_free(struct panel *panel);

/* Each haplotype's leaf, or NO_INDEX if it is absent. The caller frees the array. */
uint32_t *leaves_of_haplotypes(const struct header *header, const struct chunk *chunk);

static inline uint64_t *panel_row(const struct panel *panel, uint32_t leaf)
{
    return panel->rows + leaf * panel->row_words;
}

static inline uint64_t *panel_column(const struct panel *panel, uint32_t site)
{
    return panel->columns + site * panel->column_words;
}

/* The scale on which shared haplotypes end: by recombination, which a mutation must then show. */
static inline double place_distance(struct place place)
{
    return place.rho + 0.3 * place.theta;
}

static inline double panel_distance(const struct panel *panel, uint32_t site)
{
    return place_distance(panel->places[site]);
}

#endif
