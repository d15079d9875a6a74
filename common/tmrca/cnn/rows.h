/* The rows in which a chunk's points are reported. The points within a part of a bin share one, and
 * any other point has its own. kernels/rows.cl fills them. */
#ifndef COALPIPE_TMRCA_CNN_ROWS_H
#define COALPIPE_TMRCA_CNN_ROWS_H

#include "stream/batch.h"
#include "tmrca/cnn/bins.h"

/* Zeroed is empty. */
struct rows {
    struct row *at;
    uint32_t count;
    uint32_t *of_point;
    struct span bins; /* those that they need */
};

/* `steps` is NULL without the filter. */
struct rows rows_lay_out(const struct header *header, const struct chunk *chunk,
                         const struct steps *steps, const struct site_bins *bins);
void rows_free(struct rows *rows);

/* Cut each pair's rows where the chance of a breakpoint reaches `threshold`, and give every row
 * its segment's arithmetic mean over the points (Nait Saada et al. 2023). */
void rows_make_piecewise(const struct chunk *chunk, struct batch *batch, double threshold);

#endif
