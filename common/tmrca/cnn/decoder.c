#include "tmrca/cnn/decoder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "popgen/thinned.h"
#include "tmrca/filter/sample_ages.h"
#include "tmrca/gamma/constants.h"

/* The share of a genome's differences that any array could see. */
#define DENSEST_ARRAY 0.6

/* A processor's pass stays in its caches; a GPU's must fill the device. A wide network takes fewer
 * pairs at a time, to keep its tensors to so many words. */
static const struct pass_size {
    size_t bins, pairs, words, site_rows;
} CPU_PASS = {1536, 16, 1 << 23, 2}, GPU_PASS = {8192, WINDOW_PAIRS, 1 << 26, 8};

static struct pass_size pass_size(const struct decoder *decoder)
{
    return decoder->kernels.device.type == DEVICE_CPU ? CPU_PASS : GPU_PASS;
}

static void size_passes(struct decoder *decoder)
{
    struct pass_size most = pass_size(decoder);
    const struct tower *tower = &decoder->model.network.pair;
    size_t context = 2 * tower->margin;
    decoder->tile = 4 * context < most.bins ? most.bins - context : GPU_PASS.bins;
    if (decoder->options.tile) decoder->tile = (size_t)decoder->options.tile;
    size_t words = (decoder->tile + context) * tower_widest(tower);
    decoder->pass_pairs = MIN(MAX(most.words / words, 1), most.pairs);
}

int decoder_open(struct decoder *decoder, struct decoder_options options, struct reader *reader,
                 const char *path, int threads)
{
    *decoder = (struct decoder){.options = options, .header = &reader->header, .threads = threads};
    decoder->workers = NEW(struct decoder_worker, (size_t)threads);
    *reader = (struct reader){0};
    if (model_load(&decoder->model, options.model ? options.model : "sequence") < 0 ||
        kernels_open(&decoder->kernels, options.device, threads) < 0 ||
        reader_open(reader, path) < 0)
        return -1;
    if (decoder->model.progress.state)
        report_warning("%s is a checkpoint: its training has not finished", options.model);
    if (reader->header.content != CONTENT_PAIRS &&
        header_expect(&reader->header, CONTENT_TMRCAS, reader->name) < 0)
        return -1;
    reader->sparse = true;
    size_passes(decoder);
    if (!inputs_use_filter(&decoder->model.network.inputs)) return 0;
    return (decoder->filter = gamma_constants_load(&decoder->model.filter)) ? 0 : -1;
}

void decoder_close(struct decoder *decoder)
{
    for (int i = decoder->threads; i-- > 0;) engine_close(&decoder->workers[i].engine);
    free(decoder->workers);
    panel_free(&decoder->panel);
    free(decoder->filter);
    kernels_close(&decoder->kernels);
    model_free(&decoder->model);
}

/* A model that the user names as a file may have been trained on anything. */
static int check_data(struct decoder *decoder, const struct chunk *chunk)
{
    const char *model = decoder->options.model;
    if (!model && chunk->dosages)
        return fail("the stream holds dosages: decode them with --model imputed");
    bool for_sequence = !model || strcmp(model, "sequence") == 0;
    if (for_sequence && !decoder->options.allow_thinned &&
        chunk_looks_thinned(decoder->header, chunk))
        return fail("contig %s looks like SNP-array or otherwise thinned data. Use --model array "
                    "or --model imputed, or --allow-thinned to decode it as sequence all the same",
                    chunk->contig);
    struct scope scope = scope_of_chunk(decoder->header, chunk);
    if (model && strcmp(model, "array") == 0 && scope.most[TRAIT_DIVERSITY] > DENSEST_ARRAY)
        return fail("contig %s has the diversity of sequence for an Ne of %.0f. An array does not "
                    "show its population's size: give vcf2pairs --ne or --demography. For "
                    "sequence, leave out --model array",
                    chunk->contig, decoder->header->ne);
    scope_warn(&decoder->model.scope, &decoder->model.network.inputs, &scope, chunk->contig,
               &decoder->warned);
    return 0;
}

static int open_worker(const struct decoder *decoder, struct decoder_worker *worker)
{
    const struct model *model = &decoder->model;
    if (worker->engine.queue) return 0;
    int result = engine_open(&worker->engine, &decoder->kernels, &model->network, model->parameters,
                             (struct engine_size){decoder->tile, false});
    worker->not_a_number = queue_buffer(worker->engine.queue, 1);
    return result;
}

/* The site tower takes all the bins that the rows need as one window. */
static struct window whole_window(const struct decoder *decoder)
{
    struct span bins = decoder->panel.rows.bins;
    return panel_window(&decoder->panel, &decoder->model.network, bins.first,
                        bins.end - bins.first);
}

int decoder_begin_chunk(struct decoder *decoder, const struct chunk *chunk)
{
    struct panel *panel = &decoder->panel;
    struct engine *engine = &decoder->workers->engine;
    decoder->chunk = chunk;
    if (check_data(decoder, chunk) < 0 || open_worker(decoder, decoder->workers) < 0 ||
        panel_build(panel, &decoder->model.network, decoder->filter, decoder->header, chunk) < 0)
        return -1;
    queue_reserve(engine->queue, &engine->images, panel->words);
    queue_write(engine->queue, engine->images, 0, panel->words, panel->image);
    struct window window = whole_window(decoder);
    if (engine_set_windows(engine, &window, 1, 1) < 0) return -1;
    engine_embed_sites(engine, pass_size(decoder).site_rows);
    return queue_finish(engine->queue);
}

void decoder_set_rows(const struct decoder *decoder, struct chunk *chunk)
{
    chunk->rows = xrealloc(chunk->rows, chunk->point_count, sizeof *chunk->rows);
    memcpy(chunk->rows, decoder->panel.rows.of_point, chunk->point_count * sizeof *chunk->rows);
    chunk->row_count = decoder->panel.rows.count;
}

int decoder_begin_pairs(const struct decoder *decoder, struct engine *engine, struct window *window,
                        const struct pair *pairs, size_t count)
{
    const struct engine *first = &decoder->workers->engine;
    const struct image *layout = &decoder->panel.layout;
    if (engine != first) engine->images = first->images;
    window_set_pairs(window, pairs, count);
    window->columns = (int)divide_up(count, PLACE_WORDS) * PLACE_WORDS;
    if (engine_set_windows(engine, window, 1, count) < 0) return -1;
    queue_reserve(engine->queue, &engine->posteriors,
                  posteriors_words(layout, (size_t)window->columns));
    if (layout->steps) engine_run_filter(engine, layout);
    return 0;
}

/* For `count` of the batch's pairs from `column`, in tiles of equal length. */
static int run_pairs(const struct decoder *decoder, struct decoder_worker *worker,
                     const struct batch *batch, size_t column, size_t count)
{
    struct engine *engine = &worker->engine;
    const struct rows *rows = &decoder->panel.rows;
    struct window window = whole_window(decoder);
    size_t bins = rows->bins.end - rows->bins.first;
    if (decoder_begin_pairs(decoder, engine, &window, batch->pairs + column, count) < 0) return -1;
    if (worker != decoder->workers) engine->embeddings = decoder->workers->engine.embeddings;
    engine_reserve_results(engine, bins);
    for (size_t done = 0, tiles = divide_up(bins, decoder->tile); tiles; tiles--) {
        size_t outputs = divide_up(bins - done, tiles);
        if (done && engine_set_windows(engine, &window, 1, count) < 0) return -1;
        engine_load_pairs(engine, outputs);
        engine_run_pairs(engine);
        engine_predict(engine, done, decoder->panel.layout.log_time_unit,
                       logf((float)MAX(decoder->model.shape, 1e-3)));
        done += outputs;
        window.first_bin += (int)outputs;
    }
    LAUNCH(engine->queue, "fill_rows", pairs_grid(engine, rows->count), WINDOW_ARGUMENTS(engine),
           ARG_BUFFER(engine->posteriors), ARG_BUFFER(engine->results), ARG_INT(rows->bins.first),
           ARG_INT(decoder->panel.bins.slots), ARG_INT(engine->results_pitch),
           ARG_BUFFER(worker->means), ARG_BUFFER(worker->shapes), ARG_BUFFER(worker->breakpoints),
           ARG_INT(column), ARG_INT(batch->count), ARG_BUFFER(worker->not_a_number));
    return 0;
}

int decoder_run(struct decoder *decoder, int index, struct batch *batch)
{
    struct decoder_worker *worker = &decoder->workers[index];
    size_t words = divide_up((size_t)decoder->panel.rows.count * batch->count, sizeof(int));
    batch_reserve(batch, decoder->panel.rows.count);
    if (!words) return 0;
    if (open_worker(decoder, worker) < 0) return -1;
    struct queue *queue = worker->engine.queue;
    queue_reserve(queue, &worker->means, 2 * words);
    queue_reserve(queue, &worker->shapes, words);
    queue_reserve(queue, &worker->breakpoints, words);
    for (size_t done = 0; done < batch->count; done += decoder->pass_pairs)
        if (run_pairs(decoder, worker, batch, done, MIN(decoder->pass_pairs, batch->count - done)) <
            0)
            return -1;
    int not_a_number;
    if (queue_read(queue, worker->means, 0, 2 * words, batch->mean) < 0 ||
        queue_read(queue, worker->shapes, 0, words, batch->shape) < 0 ||
        queue_read(queue, worker->breakpoints, 0, words, batch->breakpoint) < 0 ||
        queue_read(queue, worker->not_a_number, 0, 1, &not_a_number) < 0)
        return -1;
    if (not_a_number)
        return fail("%s: the network's output is not a number", decoder->chunk->contig);
    count_from_present(decoder->header, batch, decoder->panel.rows.count);
    return 0;
}
