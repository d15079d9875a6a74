/* Which columns of a genetic map hold what. */
#ifndef COALPIPE_INPUT_MAP_LAYOUT_H
#define COALPIPE_INPUT_MAP_LAYOUT_H

#include "base/table.h"
#include "input/genetic_map.h"

#define NO_COLUMN SIZE_MAX

struct map_layout {
    const char *name;
    size_t contig, position, distance; /* `contig` may be NO_COLUMN */
    size_t columns;
    enum map_unit unit;
};

/* Read past any titles and the header, and leave the table at its first row of data. */
int map_layout_find(struct map_layout *layout, struct table *table);

/* Is the row another header, as where the maps of several contigs were joined? */
bool map_layout_is_header(const struct map_layout *layout, const struct table *table);

#endif
