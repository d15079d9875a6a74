/* The first sites of the data, from which Ne is estimated and by which other files are checked. */
#ifndef COALPIPE_INPUT_FIRST_SITES_H
#define COALPIPE_INPUT_FIRST_SITES_H

#include "input/diversity.h"
#include "input/loader.h"

/* Set the first, and zero the rest. */
struct first_sites {
    uint32_t sites_left;
    struct diversity diversity;
    bool on_map;
};

/* Read on in the loader's latest stretch, and count its sites. Returns 0, or -1 after reporting. */
int first_sites_add(struct first_sites *survey, struct loader *loader, struct stretch *stretch);

/* Each reports, and returns -1: that the stretches from `first` on have no site, and why; or that
 * the map lies elsewhere than the sites, which start on `contig`. */
int refuse_without_sites(const struct loader *loader, const struct stretch *first);
int refuse_map(const struct genetic_map *map, const char *contig);

#endif
