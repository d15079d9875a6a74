/* Long stretches without a site that are holes in the data, not runs of identity by descent. */
#ifndef COALPIPE_INPUT_GAPS_H
#define COALPIPE_INPUT_GAPS_H

#include "input/stretch.h"

/* A gap is judged by this many sites on each side, which must be in the stretch if they exist. */
enum { GAP_CONTEXT = 256 };

/* The gaps among the stretch's sites from `first` up to `end`. The caller frees them. */
struct intervals gaps_find(const struct stretch *stretch, uint32_t first, uint32_t end);

#endif
