/* Which columns of a genetic map hold what. */
#ifndef COALPIPE_FORMATS_MAP_LAYOUT_H
#define COALPIPE_FORMATS_MAP_LAYOUT_H

#include "base/table.h"
#include "formats/genetic_map.h"

#define NO_COLUMN SIZE_MAX

/* What turns a column into Morgans: genetic positions, or rates times bp. */
struct map_scale {
    const char *name;
    double morgans;
};
extern const struct map_scale CENTIMORGANS, MORGANS, CM_PER_MB, CM_PER_KB, MORGANS_PER_BP;

/* A map has genetic positions in `distance`, or else rates that hold from `position` to `end` or
 * to the next row. All but `position` may be NO_COLUMN. */
struct map_layout {
    const char *name;
    size_t contig, position, end, distance, rate;
    size_t columns;
    const struct map_scale *distance_unit, *rate_unit; /* as the header has them, or NULL */
};

/* Read past any titles and the header: the table's next row is its first of data. */
int map_layout_find(struct map_layout *layout, struct table *table);

/* Is the row another header, as where the maps of several contigs were joined? */
bool map_layout_is_header(const struct map_layout *layout, const struct table *table);

#endif
