#include "stream/batch.h"

#include <stdlib.h>

void batch_reserve(struct batch *batch, uint32_t rows)
{
    size_t cells = (size_t)rows * BATCH_PAIRS;
    if (batch->mean && cells <= batch->capacity) return;
    free(batch->mean);
    batch->capacity = cells;
    batch->mean = xaligned(cells, sizeof *batch->mean + 2);
    batch->shape = (uint8_t *)(batch->mean + cells);
    batch->breakpoint = batch->shape + cells;
}

void batch_free(struct batch *batch)
{
    free(batch->checkpoints.data);
    free(batch->mean);
    free(batch->extra.data);
    *batch = (struct batch){0};
}
