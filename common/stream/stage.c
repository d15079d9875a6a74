#include "stream/stage.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "stream/writer.h"

struct stage_run {
    const struct stage *stage;
    void *context;
    struct reader *reader;
    struct writer *writer;
    struct chunk chunk, as_read; /* the second is a view, with the input's number of rows */
    struct batch *batches;       /* one a worker */
};

static int take(void *shared, int worker)
{
    struct stage_run *run = shared;
    return reader_batch(run->reader, &run->as_read, &run->batches[worker]);
}

static int work(void *shared, int worker)
{
    struct stage_run *run = shared;
    return run->stage->work(run->context, worker, &run->chunk, &run->batches[worker]);
}

static int hand_in(void *shared, int worker)
{
    struct stage_run *run = shared;
    return writer_batch(run->writer, &run->batches[worker]);
}

static int run_chunks(struct stage_run *run, int threads)
{
    static const struct pipeline steps = {take, work, hand_in};
    int got;
    while ((got = reader_chunk(run->reader, &run->chunk)) > 0) {
        run->as_read = run->chunk;
        uint64_t batches = run->chunk.pair_count / BATCH_PAIRS + 1;
        if (run->stage->begin_chunk(run->context, &run->chunk) < 0 ||
            writer_chunk(run->writer, &run->chunk) < 0 ||
            parallel_pipeline((int)MIN((uint64_t)threads, batches), &steps, run) < 0)
            return -1;
    }
    if (got == 0) writer_extra(run->writer, &run->reader->extra);
    return got;
}

int stage_run(const struct stage *stage, void *context, struct reader *reader,
              const struct stage_product *product, const char *command, int threads)
{
    strings_add(&reader->header.commands, command);
    struct header header = reader->header; /* a view: the reader still needs its own */
    header.content = product->content;
    header.method = (char *)product->method;
    header.planes = product->planes;
    header.model = product->model;

    struct stage_run run = {.stage = stage, .context = context, .reader = reader};
    if (!(run.writer = writer_open(product->path, &header, NULL))) return -1;
    run.batches = NEW(struct batch, (size_t)threads);
    int result = writer_close(run.writer, run_chunks(&run, threads));
    for (int i = 0; i < threads; i++) batch_free(&run.batches[i]);
    free(run.batches);
    chunk_free(&run.chunk);
    return result;
}
