#include "tmrca/flow/model.h"

#include <stdlib.h>
#include <string.h>

#include "tmrca/flow/segments.h"

/* Stored constants are doubles: this one, then the field's numbers. It stands for the segments and
 * the arithmetic that give checkpoints their meaning, so any change to those needs another. */
static const double LAYOUT = 1;

struct flow_filter {
    const struct header *header;
    const struct flow_kernels *kernels;
    struct skip_tables tables;
    struct flow_chunk prepared;
};

int flow_constants(struct bytes *constants, const char *path)
{
    double *numbers = NULL;
    size_t count = 0;
    struct flow_field field = {0};
    int result = flow_field_read_numbers(path, &numbers, &count);
    if (result == 0 && path) result = flow_field_from_numbers(&field, numbers, count, path);
    bytes_append(constants, &LAYOUT, sizeof LAYOUT);
    bytes_append(constants, numbers, count * sizeof *numbers);
    flow_field_free(&field);
    free(numbers);
    return result;
}

static void built_in_constants(struct bytes *constants)
{
    flow_constants(constants, NULL);
}

static void *open_flow(const struct header *header, const struct bytes *constants, enum isa isa)
{
    const double *numbers = (const double *)(const void *)constants->data;
    size_t count = constants->size / sizeof *numbers;
    struct flow_field field;
    if (!count || numbers[0] != LAYOUT) {
        report_error("the stream's flow field is damaged, or from a later release");
        return NULL;
    }
    if (flow_field_from_numbers(&field, numbers + 1, count - 1, "the stream's field") < 0)
        return NULL;
    struct flow_filter *filter = NEW(struct flow_filter, 1);
    filter->header = header;
    filter->kernels = ISA_SELECT(flow_kernels, isa);
    skip_tables_init(&filter->tables, &field);
    flow_field_free(&field);
    return filter;
}

static void close_flow(void *self)
{
    struct flow_filter *filter = self;
    flow_chunk_free(&filter->prepared);
    skip_tables_free(&filter->tables);
    free(filter);
}

static uint32_t plan_chunk(void *self, const struct chunk *chunk, uint32_t *rows)
{
    struct flow_filter *filter = self;
    flow_chunk_free(&filter->prepared);
    filter->prepared = flow_chunk_new(&filter->tables, filter->header, chunk);
    for (uint32_t point = 0; point < chunk->point_count; point++) rows[point] = point;
    return chunk->point_count;
}

static size_t checkpoint_size(const void *self, uint32_t pairs)
{
    const struct flow_filter *filter = self;
    return 2 * sizeof(float) * pairs * flow_blocks(&filter->prepared);
}

#define PASS(name)                                                                                 \
    static void name(const void *self, struct batch *batch)                                        \
    {                                                                                              \
        const struct flow_filter *filter = self;                                                   \
        filter->kernels->name(&filter->prepared, batch);                                           \
    }
PASS(forward)
PASS(backward)
PASS(densities)

const struct filter_model flow_model = {
    .name = "flow",
    .densities_name = "flow-forward",
    .default_constants = built_in_constants,
    .open = open_flow,
    .close = close_flow,
    .begin_chunk = plan_chunk,
    .checkpoint_size = checkpoint_size,
    .forward = forward,
    .backward = backward,
    .densities = densities,
};
