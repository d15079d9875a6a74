/* A decoder's spans as segments, with their ends and ages. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_DATING_H
#define COALPIPE_ANALYSIS_SEGMENTS_DATING_H

#include "analysis/segments/decoder.h"

/* Add the segments of the candidate that was last decoded. With `join_switches` each is one row,
 * named by its longest piece. */
void date_spans(const struct decoder *decoder, const struct candidate *candidate,
                const char *contig, bool join_switches, struct segments *segments);

#endif
