#include "tmrca/filter/filter.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "tmrca/filter/sample_ages.h"

int filter_open(struct filter *filter, const struct filter_model *model,
                const struct header *header, const struct bytes *constants)
{
    *filter = (struct filter){.model = model, .header = header};
    if (constants)
        bytes_append(&filter->constants, constants->data, constants->size);
    else
        model->default_constants(&filter->constants);
    filter->self = model->open(header, &filter->constants, isa_chosen());
    return filter->self ? 0 : -1;
}

void filter_close(struct filter *filter)
{
    if (filter->self) filter->model->close(filter->self);
    free(filter->constants.data);
    free(filter->rows);
    *filter = (struct filter){0};
}

void filter_begin_chunk(struct filter *filter, const struct chunk *chunk)
{
    filter->rows = xrealloc(filter->rows, chunk->point_count, sizeof *filter->rows);
    filter->row_count = filter->model->begin_chunk(filter->self, chunk, filter->rows);
}

void filter_set_rows(const struct filter *filter, struct chunk *chunk)
{
    chunk->rows = xrealloc(chunk->rows, chunk->point_count, sizeof *chunk->rows);
    memcpy(chunk->rows, filter->rows, chunk->point_count * sizeof *chunk->rows);
    chunk->row_count = filter->row_count;
}

void filter_forward(const struct filter *filter, struct batch *batch)
{
    struct bytes *checkpoints = &batch->checkpoints;
    checkpoints->size = filter->model->checkpoint_size(filter->self, batch->count);
    RESERVE(checkpoints->data, checkpoints->capacity, checkpoints->size);
    filter->model->forward(filter->self, batch);
}

int filter_backward(const struct filter *filter, struct batch *batch)
{
    if (batch->checkpoints.size != filter->model->checkpoint_size(filter->self, batch->count))
        return fail("the stream is damaged: its checkpoints do not fit their chunk");
    if (!floats_are_finite(batch->checkpoints.data, batch->checkpoints.size / sizeof(float)))
        return fail("the stream is damaged: not all of its checkpoints are finite");
    batch_reserve(batch, filter->row_count);
    filter->model->backward(filter->self, batch);
    count_from_present(filter->header, batch, filter->row_count);
    return 0;
}

void filter_densities(const struct filter *filter, struct batch *batch)
{
    batch_reserve(batch, filter->row_count);
    filter->model->densities(filter->self, batch);
    count_from_present(filter->header, batch, filter->row_count);
}

void filter_posteriors(const struct filter *filter, struct batch *batch)
{
    filter_forward(filter, batch);
    batch_reserve(batch, filter->row_count);
    filter->model->backward(filter->self, batch);
}
