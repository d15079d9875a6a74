/* Where a pair's passes may start. Most pairs forget their start within a few differences, and only
 * close relatives need the whole of a chunk's flank. */
#ifndef COALPIPE_TMRCA_GAMMA_BURN_IN_H
#define COALPIPE_TMRCA_GAMMA_BURN_IN_H

#include "tmrca/filter/steps.h"
#include "tmrca/gamma/terms.h"

enum { MOST_STARTS = 24, ENOUGH_DIFFERENCES = 32 };

/* A pass starts at the first of these from which the pair has ENOUGH_DIFFERENCES on the way to the
 * chunk's frame, or else at the last, which is the chunk's edge. */
struct start {
    uint32_t edge;                 /* the steps before it; the pass goes from here, on or back */
    uint32_t first_word, end_word; /* of the bits between this start and the one before */
};

struct burn_in {
    struct start starts[MOST_STARTS];
    uint32_t count;
};

/* `where` is the frame, and `bits` as in struct gamma_chunk. */
struct burn_in burn_in_for(struct interval where, const struct steps *steps, const uint32_t *bits,
                           enum direction direction);

#endif
