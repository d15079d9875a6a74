/* The default filter as a filter model, with its shipped constants. */
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "tmrca/gamma/prepared.h"

/* Stored constants start with this number. It stands for the steps, features and arithmetic that
 * give them their meaning, so any change to those needs another. */
static const uint32_t LAYOUT = 1;

static const float SHIPPED[] = {
#include "tmrca/gamma/constants.inc"
};

struct gamma_filter {
    const struct header *header;
    const struct gamma_kernels *kernels;
    enum isa isa;
    float *constants;
    struct gamma_chunk prepared;
};

static void default_constants(struct bytes *constants)
{
    bytes_append(constants, &LAYOUT, sizeof LAYOUT);
    bytes_append(constants, SHIPPED, sizeof SHIPPED);
}

static void *open_filter(const struct header *header, const struct bytes *constants, enum isa isa)
{
    size_t size = gamma_constant_count() * sizeof(float);
    if (constants->size != sizeof LAYOUT + size ||
        memcmp(constants->data, &LAYOUT, sizeof LAYOUT) != 0 ||
        !floats_are_finite(constants->data + sizeof LAYOUT, gamma_constant_count())) {
        report_error("the filter's constants are damaged, or from a later release");
        return NULL;
    }
    struct gamma_filter *filter = NEW(struct gamma_filter, 1);
    filter->header = header;
    filter->kernels = ISA_SELECT(gamma_kernels, isa);
    filter->isa = isa;
    filter->constants = memcpy(xcalloc(size, 1), constants->data + sizeof LAYOUT, size);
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

const struct gamma_chunk *gamma_prepared(const void *filter)
{
    return &((const struct gamma_filter *)filter)->prepared;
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
    .default_constants = default_constants,
    .open = open_filter,
    .close = close_filter,
    .begin_chunk = begin_chunk,
    .checkpoint_size = checkpoint_size,
    .forward = forward,
    .backward = backward,
    .densities = densities,
};
