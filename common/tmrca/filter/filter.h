/* A filter model at work on the chunks and batches of a stream. */
#ifndef COALPIPE_TMRCA_FILTER_FILTER_H
#define COALPIPE_TMRCA_FILTER_FILTER_H

#include "tmrca/filter/model.h"

struct filter {
    const struct filter_model *model;
    const struct header *header;
    struct bytes constants;
    void *self;

    /* For the current chunk, as in struct chunk. */
    uint32_t *rows;
    uint32_t row_count;
};

/* Borrows the header. `constants` is copied, or NULL for the model's own.
 * Close the filter even if opening fails. */
int filter_open(struct filter *filter, const struct filter_model *model,
                const struct header *header, const struct bytes *constants);
void filter_close(struct filter *filter);

/* Borrows the chunk until the next. */
void filter_begin_chunk(struct filter *filter, const struct chunk *chunk);
/* Give the chunk the filter's rows, for writing its tiles. */
void filter_set_rows(const struct filter *filter, struct chunk *chunk);

/* Several threads may call these at once. The last three fill the planes of means and shapes.
 * The very last does not count times from the present. */
void filter_forward(const struct filter *filter, struct batch *batch);
int filter_backward(const struct filter *filter, struct batch *batch);
void filter_densities(const struct filter *filter, struct batch *batch);
void filter_posteriors(const struct filter *filter,
                       struct batch *batch); /* both passes; see sample_ages.h */

#endif
