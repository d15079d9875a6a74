/* Which variants a file kept, by the copies of their minor allele. */
#ifndef COALPIPE_POPGEN_KEPT_H
#define COALPIPE_POPGEN_KEPT_H

#include "stream/header.h"

/* Borrowed; see struct kept_knot. Zeroed keeps everything. */
struct kept {
    const struct kept_knot *knots;
    uint32_t count;
};

static inline struct kept header_kept(const struct header *header)
{
    return (struct kept){header->kept, header->kept_count};
}

double kept_share(struct kept kept, double minor_count);

/* How many copies are lost, in effect: the sum over counts of the share that is not kept. */
double kept_deficit(struct kept kept);

#endif
