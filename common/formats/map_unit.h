/* The unit of a genetic map, from its header and from what is plausible. */
#ifndef COALPIPE_FORMATS_MAP_UNIT_H
#define COALPIPE_FORMATS_MAP_UNIT_H

#include "formats/map_layout.h"

/* Lengths are in the file's unit, summed over its contigs. */
struct map_evidence {
    double length, bp;
    double length_from_origin, bp_from_origin; /* an excerpt may keep its genetic positions */
    double cm_by_rates, distance_by_rates;     /* over the same rows, by a column of cM/Mb */
};

/* NULL after reporting that the unit is in doubt. */
const struct map_scale *map_scale_of(const char *name, const struct map_layout *layout,
                                     const struct map_evidence *evidence, enum map_unit given);

#endif
