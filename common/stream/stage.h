/* The loop of a stage in the middle of a pipe: every chunk and batch is read, worked on by one of
 * several threads, and written in its original order, with any optional records. */
#ifndef COALPIPE_STREAM_STAGE_H
#define COALPIPE_STREAM_STAGE_H

#include "stream/reader.h"

/* Each returns 0, or -1 after reporting. */
struct stage {
    /* Prepare for a chunk's batches. A stage that makes TMRCAs sets the chunk's rows. */
    int (*begin_chunk)(void *context, struct chunk *chunk);
    /* Fill in the batch's checkpoints or planes; call batch_reserve before writing planes. */
    int (*work)(void *context, int worker, const struct chunk *chunk, struct batch *batch);
};

/* What the stage writes, and where. The rest of the header is the reader's. */
struct stage_product {
    const char *path;
    enum content content;
    const char *method;
    uint32_t planes;
    struct bytes model; /* borrowed */
};

/* `command` is added to the header's. */
int stage_run(const struct stage *stage, void *context, struct reader *reader,
              const struct stage_product *product, const char *command, int threads);

#endif
