/* The steps in which the filter walks along a chunk. Sites too close for a recombination between
 * them to be placed share a step, and long stretches without sites get steps of their own.
 *
 * Steps depend only on the sites and on absolute positions, so a region is cut as its contig is,
 * and asking for more points changes no result. Distances are scaled: θ and ρ are 4·Ne times the
 * expected mutations and crossovers. */
#ifndef COALPIPE_TMRCA_FILTER_STEPS_H
#define COALPIPE_TMRCA_FILTER_STEPS_H

#include "stream/chunk.h"

struct step {
    int64_t start;
    double rho; /* at the step's centre */
    uint32_t first_site;
    uint32_t row; /* or NO_INDEX if it holds no point */
};

struct steps {
    struct step *at; /* one more than `count`: the last marks the end */
    uint32_t count;
    uint32_t rows, first_reported, end_reported;
    double theta; /* per bp */
};

/* Also writes each point's row to `rows`. Points beyond the sites go with the outermost steps. */
struct steps steps_lay_out(const struct header *header, const struct chunk *chunk, uint32_t *rows);

#endif
