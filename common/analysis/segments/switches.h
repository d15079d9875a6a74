/* Switch errors. Where one moves a young segment to the sample's other haplotype, the genotypes are
 * far likelier with the two haplotypes exchanged from there on. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_SWITCHES_H
#define COALPIPE_ANALYSIS_SEGMENTS_SWITCHES_H

#include "analysis/segments/decoder.h"

/* Make the exchanges that are more likely than not, in the decoder's comparisons and `switched`.
 * `known` has a bit for each track that has its likelihoods; all have them afterwards. */
void undo_switches(struct decoder *decoder, uint32_t known);

#endif
