/* The points at which results are shown to users. */
#ifndef COALPIPE_VIEW_POINTS_H
#define COALPIPE_VIEW_POINTS_H

#include "stream/chunk.h"

static inline bool point_is_listed(const struct point *point)
{
    return point->kinds & (POINT_SITE | POINT_GRID);
}

#endif
