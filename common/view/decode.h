/* mean_decode for every code, for loops over many. */
#ifndef COALPIPE_VIEW_DECODE_H
#define COALPIPE_VIEW_DECODE_H

#include "base/memory.h"
#include "stream/codes.h"

/* In generations times `unit`. The caller frees the table. */
static inline double *decoded_means(double unit)
{
    double *means = NEW(double, MEAN_CODES);
    for (int code = 0; code < MEAN_CODES; code++) means[code] = unit * mean_decode(code);
    return means;
}

#endif
