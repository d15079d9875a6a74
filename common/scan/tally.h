/* Adding the tiles of a chunk into its bins. */
#ifndef COALPIPE_SCAN_TALLY_H
#define COALPIPE_SCAN_TALLY_H

#include "scan/bins.h"
#include "stream/merge.h"

struct tally;

/* Borrows the plan and the merge. */
struct tally *tally_new(const struct scan_plan *plan, struct merge *merge, int threads);
void tally_free(struct tally *tally);

/* Read the batches of the current chunk into bins that were laid out for it. Batches of near
 * neighbours are left out. Returns 0, or -1 after reporting. */
int tally_chunk(struct tally *tally, struct bins *bins);

#endif
