/* The default filter as a filter model, with its shipped constants. */
#include <stdlib.h>

#include "tmrca/gamma/constants.h"
#include "tmrca/gamma/prepared.h"

struct gamma_filter {
    const struct header *header;
    const struct gamma_kernels *kernels;
    enum isa isa;
    float *constants;
    struct gamma_chunk prepared;
};

static void *open_filter(const struct header *header, const struct bytes *stored, enum isa isa)
{
    float *constants = gamma_constants_load(stored);
    if (!constants) return NULL;
    struct gamma_filter *filter = NEW(struct gamma_filter, 1);
    filter->header = header;
    filter->kernels = ISA_SELECT(gamma_kernels, isa);
    filter->isa = isa;
    filter->constants = constants;
    return filter;
}

static void close_filter(void *self)
{
    struct gamma_filter *filter = self;
    gamma_chunk_free(&filter->prepared);
    free(filter->constants);
    free(filter);
}

static uint32_t begin_chunk(void *self, const struct chunk *chunk, uint32_t *rows)
{
    struct gamma_filter *filter = self;
    gamma_chunk_free(&filter->prepared);
    filter->prepared = gamma_chunk_new(filter->constants, filter->header, chunk, rows, filter->isa);
    return filter->prepared.steps.rows;
}

static size_t checkpoint_size(const void *self, uint32_t pairs)
{
    const struct gamma_filter *filter = self;
    return sizeof(float) * BELIEF_FLOATS * gamma_blocks(&filter->prepared) * pairs;
}

static void forward(const void *self, struct batch *batch)
{
    const struct gamma_filter *filter = self;
    filter->kernels->forward(&filter->prepared, batch);
}

static void backward(const void *self, struct batch *batch)
{
    const struct gamma_filter *filter = self;
    filter->kernels->backward(&filter->prepared, batch);
}

static void densities(const void *self, struct batch *batch)
{
    const struct gamma_filter *filter = self;
    filter->kernels->densities(&filter->prepared, batch);
}

const struct filter_model gamma_model = {
    .name = "gamma",
    .densities_name = "gamma-forward",
    .sparse = true,
    .default_constants = gamma_constants_shipped,
    .open = open_filter,
    .close = close_filter,
    .begin_chunk = begin_chunk,
    .checkpoint_size = checkpoint_size,
    .forward = forward,
    .backward = backward,
    .densities = densities,
};
