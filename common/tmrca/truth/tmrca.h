/* True TMRCAs of a batch's pairs at a chunk's points. Several threads may share a genealogy. */
#ifndef COALPIPE_TMRCA_TRUTH_TMRCA_H
#define COALPIPE_TMRCA_TRUTH_TMRCA_H

#include "stream/batch.h"
#include "tmrca/truth/genealogy.h"

/* Coded in the batch's plane of means, with a row for each point. */
int truth_fill_batch(const struct genealogy *genealogy, const struct chunk *chunk,
                     struct batch *batch);

#endif
