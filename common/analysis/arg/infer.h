/* From a chunk and its TMRCAs to a piece. */
#ifndef COALPIPE_ANALYSIS_ARG_INFER_H
#define COALPIPE_ANALYSIS_ARG_INFER_H

#include "analysis/arg/piece.h"
#include "stream/merge.h"

/* Reads the batches of the merge's current chunk. Returns 0, or -1 after reporting. */
int piece_infer(struct piece *piece, struct merge *merge);

#endif
