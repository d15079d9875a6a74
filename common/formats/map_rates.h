/* From rates over intervals to genetic positions. */
#ifndef COALPIPE_FORMATS_MAP_RATES_H
#define COALPIPE_FORMATS_MAP_RATES_H

#include "formats/genetic_map.h"

enum { UNTIL_NEXT_ROW = -1 };

/* After its first, the contig has two knots for each interval: its start, from 0, with its rate or
 * NaN, and its end or UNTIL_NEXT_ROW. Replace them by positions from 1 and sums of rate times bp.
 * Between the intervals that have a rate, their mean holds. */
int add_up_rates(struct genetic_map *map, size_t contig);

#endif
