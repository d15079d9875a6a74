/* Tracts: runs of points at which a stream's own TMRCAs are beyond the threshold. Each chunk yields
 * pieces, which are joined to those of the next. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_TRACTS_H
#define COALPIPE_ANALYSIS_SEGMENTS_TRACTS_H

#include "analysis/segments/printer.h"

/* Stored in partial summaries as it stands. The sums, over points, are whole numbers, so that they
 * do not depend on where chunks end. */
struct piece {
    struct pair pair;
    int64_t first, last; /* its outermost points */
    double first_morgans, last_morgans;
    uint32_t opens, stays_open; /* whether it may go on in the chunk before, and in the next */
    uint64_t points;
    uint64_t codes, squares; /* of the codes of their means */
    uint64_t variances;      /* of their posteriors' logarithms, in units of 1 / VARIANCE_SCALE */
};
enum { VARIANCE_SCALE = 1 << 12 };

/* Finds the pieces of one chunk. */
struct tract_cutter;

struct tract_cutter *tract_cutter_new(const struct header *header, const struct chunk *chunk,
                                      const struct segment_criteria *criteria);
void tract_cutter_free(struct tract_cutter *cutter);
/* Append a batch's pieces. Several threads may call it at once. */
void cut_tracts(const struct tract_cutter *cutter, const struct batch *batch, struct bytes *pieces);

/* Set the first two, and zero the rest. */
struct tract_joiner {
    const struct segment_criteria *criteria;
    struct segment_printer *printer;
    char *contig;
    struct piece *open;
    size_t count, capacity;
};

/* Print the tracts that are complete. `continues` says that the chunk starts where the last ended.
 */
void tract_joiner_add(struct tract_joiner *joiner, const struct chunk *chunk, bool continues,
                      const struct bytes *pieces);
void tract_joiner_finish(struct tract_joiner *joiner);
void tract_joiner_free(struct tract_joiner *joiner);

#endif
