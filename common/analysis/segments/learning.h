/* Fitting the model to the first bins of the genome. It looks at pairs of its own, so that a pair's
 * segments do not depend on which other pairs the stream holds. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_LEARNING_H
#define COALPIPE_ANALYSIS_SEGMENTS_LEARNING_H

#include "analysis/segments/candidates.h"

/* The window starts at bin 0, and has MOST_GROWTH more than `bins` unless the genome ends first. */
void learn_parameters(struct parameters *parameters, const struct header *header,
                      const struct segment_criteria *criteria, const struct bin_window *window,
                      size_t bins);

#endif
