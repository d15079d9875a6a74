/* Gives a panel's SNPs their cM from a genetic map. */
#ifndef COALPIPE_ANALYSIS_LDSC_PANEL_MAP_H
#define COALPIPE_ANALYSIS_LDSC_PANEL_MAP_H

#include "analysis/ldsc/panel.h"
#include "formats/genetic_map.h"

struct panel_map {
    struct genetic_map file;
    const struct contig_map *contig;
    size_t covered, beyond; /* SNPs */
};

/* Free the map even if reading fails. */
int panel_map_read(struct panel_map *map, const char *path, enum map_unit unit);
void panel_map_free(struct panel_map *map);

/* Call as each chromosome starts, then for each of its SNPs, and last at the panel's end. */
int panel_map_start(struct panel_map *map, const char *chromosome);
void panel_map_place(struct panel_map *map, struct panel_snp *snp);
int panel_map_finish(const struct panel_map *map);

#endif
