/* Adding the tiles of a chunk into its bins. */
#ifndef COALPIPE_ANALYSIS_SCAN_TALLY_H
#define COALPIPE_ANALYSIS_SCAN_TALLY_H

#include "analysis/scan/bins.h"
#include "stream/merge.h"

struct scan_tally;

/* Borrows the plan and the merge. */
struct scan_tally *scan_tally_new(const struct scan_settings *settings, struct merge *merge,
                                  int threads);
void scan_tally_free(struct scan_tally *tally);

/* Read the batches of the current chunk into bins that were laid out for it. Batches of near
 * neighbours are left out. Returns 0, or -1 after reporting. */
int scan_tally_chunk(struct scan_tally *tally, struct bins *bins);

#endif
