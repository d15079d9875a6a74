/* The gamma filter's posterior at every site of a chunk, flanks included, for the network to
 * refine. A stream's own posteriors cover only the core, and may come from another model. */
#ifndef COALPIPE_TMRCA_CNN_GUIDE_H
#define COALPIPE_TMRCA_CNN_GUIDE_H

#include "tmrca/cnn/inputs.h"
#include "tmrca/filter/filter.h"

struct guide {
    struct filter filter;
    struct chunk view;                /* the chunk, with a point at each site and no flanks */
    uint32_t *site_rows, *point_rows; /* in the filter's tiles, for the chunk's own points */
};

/* As filter_open, for the default filter. Close the guide even if opening fails. */
int guide_open(struct guide *guide, const struct header *header, const struct bytes *constants);
void guide_close(struct guide *guide);

/* Borrows the chunk until the next. */
void guide_begin_chunk(struct guide *guide, const struct chunk *chunk);

/* Fill in up to BATCH_PAIRS tracks. `tile` is scratch, and is left with the filter's rows.
 * Several threads may call this at once. */
void guide_tracks(const struct guide *guide, struct track *tracks, size_t count,
                  struct batch *tile);

#endif
