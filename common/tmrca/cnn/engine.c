#include "tmrca/cnn/engine.h"

#include <limits.h>
#include <stdlib.h>

#include "stream/codes.h"
#include "tmrca/gamma/terms.h"

enum { WIDEST_VECTOR = 16 };
#define MOST_TENSOR_WORDS ((size_t)1 << 31)

/* Room for a vector past the end, and an odd number of cache lines, so that the lines of a tensor
 * fall in different cache sets. */
static size_t pitch_for(size_t sites)
{
    return ((divide_up(sites, WIDEST_VECTOR) + 1) | 1) * WIDEST_VECTOR;
}

/* Kernels may read a span, and a block of channels, past a tensor's last line. */
static void reserve_tensor(struct engine *engine, const struct tower_state *state, cl_mem *tensor,
                           size_t channels)
{
    size_t lines = 1 + state->room * channels + engine->shape->conv_outs;
    size_t words = lines * state->pitch + engine->shape->span;
    queue_reserve(engine->queue, tensor, words);
    queue_clear(engine->queue, *tensor, words);
}

static void reserve_for_learning(struct engine *engine, struct tower_state *state)
{
    const struct tower *tower = state->tower;
    size_t partial = (NETWORK_TASKS + 1) * bin_slots(&engine->network->inputs);
    reserve_tensor(engine, state, &state->derivatives[0], tower->inputs);
    for (size_t i = 0; i < tower->count; i++) {
        const struct layer *layer = &tower->layers[i];
        partial = MAX(partial, layer_parameters(layer));
        if (layer->kind == LAYER_PICK) {
            state->values[i + 1] = state->values[i];
            state->derivatives[i + 1] = state->derivatives[i];
        } else {
            reserve_tensor(engine, state, &state->values[i + 1], layer->outputs);
            reserve_tensor(engine, state, &state->derivatives[i + 1], layer->outputs);
        }
    }
    queue_reserve(engine->queue, &engine->partial, partial * state->room);
}

/* Layers pass their tensors between two buffers, and a pick works in place. */
static void reserve_for_inference(struct engine *engine, struct tower_state *state)
{
    const struct tower *tower = state->tower;
    size_t turns[MOST_LAYERS], channels[2] = {0};
    for (size_t i = 0, turn = 0; i < tower->count; i++) {
        turns[i] = turn ^= tower->layers[i].kind != LAYER_PICK;
        channels[turn] = MAX(channels[turn], tower->layers[i].outputs);
    }
    for (size_t turn = 0; turn < 2; turn++)
        reserve_tensor(engine, state, &state->alternating[turn], channels[turn]);
    for (size_t i = 0; i < tower->count; i++) state->values[i + 1] = state->alternating[turns[i]];
}

static void reserve_rows(struct engine *engine, struct tower_state *state)
{
    if (state->rows <= state->room) return;
    state->room = state->rows + (state->room ? state->rows / 4 : 0);
    reserve_tensor(engine, state, &state->values[0], state->tower->inputs);
    (engine->size.learns ? reserve_for_learning : reserve_for_inference)(engine, state);
}

/* For each packed weight, the parameter that it comes from. */
struct sources {
    cl_int *items;
    size_t count, capacity;
};

/* Tap -1 is the bias. The backward pass swaps inputs with outputs, and reverses the filter. */
static cl_int source_of(const struct layer *layer, bool backward, size_t channel, ptrdiff_t tap)
{
    size_t width = layer->width, taps = layer->inputs * width;
    if (channel >= (backward ? layer->inputs : layer->outputs) || (backward && tap < 0)) return -1;
    if (tap < 0) return (cl_int)(layer->first + layer->outputs * taps + channel);
    if (!backward) return (cl_int)(layer->first + channel * taps + (size_t)tap);
    size_t output = (size_t)tap / width, k = width - 1 - (size_t)tap % width;
    return (cl_int)(layer->first + output * taps + channel * width + k);
}

static size_t add_sources(struct sources *sources, const struct layer *layer, bool backward,
                          size_t block)
{
    size_t first = sources->count, channels = backward ? layer->inputs : layer->outputs;
    size_t taps = (backward ? layer->outputs : layer->inputs) * layer->width;
    for (size_t channel = 0; channel < channels; channel += block)
        for (ptrdiff_t tap = -1; tap < (ptrdiff_t)taps; tap++)
            for (size_t c = channel; c < channel + block; c++)
                PUSH(sources->items, sources->count, sources->capacity,
                     source_of(layer, backward, c, tap));
    return first;
}

static void plan_packing(struct engine *engine)
{
    struct tower_state *states[] = {&engine->site, &engine->pair};
    struct sources sources = {0};
    size_t block = engine->shape->conv_outs;
    for (size_t s = 0; s < COUNT_OF(states); s++)
        for (size_t i = 0; i < states[s]->tower->count; i++) {
            const struct layer *layer = &states[s]->tower->layers[i];
            if (layer->kind != LAYER_CONV) continue;
            states[s]->forward_weights[i] = add_sources(&sources, layer, false, block);
            if (engine->size.learns)
                states[s]->backward_weights[i] = add_sources(&sources, layer, true, block);
        }
    engine->packed_count = sources.count;
    engine->packed = queue_buffer(engine->queue, sources.count);
    engine->sources = queue_buffer(engine->queue, sources.count);
    queue_write(engine->queue, engine->sources, 0, sources.count, sources.items);
    free(sources.items);
}

static void allocate_statistics(struct engine *engine, struct tower_state *state)
{
    for (size_t i = 0; i < state->tower->count; i++)
        if (state->tower->layers[i].kind == LAYER_NORM)
            state->statistics[i] = queue_buffer(engine->queue, 2 * state->tower->layers[i].outputs);
}

static void allocate_learning(struct engine *engine)
{
    size_t trained = engine->network->trained;
    engine->gradient = queue_buffer(engine->queue, trained + 1 + WIDEST_VECTOR);
    engine->moments = queue_buffer(engine->queue, 2 * trained);
    engine->gradient_length = queue_buffer(engine->queue, 1);
    engine->by_muon = queue_buffer(engine->queue, trained);
}

int engine_open(struct engine *engine, const struct kernels *kernels, const struct network *network,
                const float *parameters, struct engine_size size)
{
    size_t bins = size.outputs + 2 * network->pair.margin;
    *engine = (struct engine){
        .network = network,
        .shape = kernels->shape,
        .queue = queue_open(&kernels->device, kernels->shape->group_size),
        .size = size,
        .site = {.tower = &network->site, .pitch = pitch_for(bins + 2 * network->site.margin)},
        .pair = {.tower = &network->pair, .pitch = pitch_for(bins)},
    };
    allocate_statistics(engine, &engine->site);
    allocate_statistics(engine, &engine->pair);
    if (size.learns) allocate_learning(engine);
    plan_packing(engine);
    engine->parameters = queue_buffer(engine->queue, network->total);
    queue_write(engine->queue, engine->parameters, 0, network->total, parameters);
    engine_repack(engine);
    return queue_finish(engine->queue);
}

void engine_close(struct engine *engine)
{
    queue_close(engine->queue);
    engine->queue = NULL;
}

void engine_repack(struct engine *engine)
{
    if (!engine->packed_count) return;
    LAUNCH(engine->queue, "pack_weights", flat_grid(engine, engine->packed_count),
           ARG_BUFFER(engine->parameters), ARG_BUFFER(engine->sources), ARG_BUFFER(engine->packed),
           ARG_INT(engine->packed_count));
}

static int check_rows(const struct tower_state *state, size_t rows)
{
    if (rows * tower_widest(state->tower) * state->pitch < MOST_TENSOR_WORDS) return 0;
    return fail("a layer's output would take over 8 GB; use fewer or shorter windows");
}

int engine_check_rows(const struct engine *engine, size_t rows)
{
    return check_rows(&engine->pair, rows);
}

/* A site row is as long as the longest pair row. Inference shortens its rows to what they need. */
int engine_set_windows(struct engine *engine, struct window *windows, size_t count, size_t pairs)
{
    size_t length = engine->size.outputs + 2 * engine->pair.tower->margin, rows = 0, needed = 1;
    for (struct window *window = windows; window < windows + count; window++) {
        size_t sites = (size_t)MAX(window->end_site - window->first_site, 1);
        window->site_row = (int)rows;
        rows += divide_up(sites, length);
        needed = MAX(needed, divide_up(sites, divide_up(sites, length)));
    }
    engine->site.rows = engine->site.tower->count ? rows : 0;
    engine->site.length = (engine->size.learns ? length : needed) + 2 * engine->site.tower->margin;
    engine->pair.rows = count * pairs;
    engine->window_count = count;
    engine->pairs = pairs;
    if (check_rows(&engine->site, engine->site.rows) < 0 ||
        check_rows(&engine->pair, count * pairs) < 0)
        return -1;
    size_t words = count * sizeof *windows / sizeof(int);
    queue_reserve(engine->queue, &engine->windows, words);
    queue_write(engine->queue, engine->windows, 0, words, windows);
    return 0;
}

void engine_run_filter(struct engine *engine, const struct image *layout)
{
    enum { TERMS = SITE_TERMS + 2 * DIRECTIONS };
    struct grid grid = pairs_grid(engine, (size_t)layout->steps);
    size_t lanes = grid.x * engine->shape->vector * engine->shape->group_size;
    queue_reserve(engine->queue, &engine->filter_work, (size_t)layout->steps * TERMS * lanes);
    LAUNCH(engine->queue, "filter_evidence", grid, WINDOW_ARGUMENTS(engine),
           ARG_BUFFER(engine->filter_work));
    grid.y = DIRECTIONS;
    LAUNCH(engine->queue, "filter_pass", grid, WINDOW_ARGUMENTS(engine),
           ARG_BUFFER(engine->filter_work));
    LAUNCH(engine->queue, "filter_combine", pairs_grid(engine, posteriors_words(layout, 1)),
           WINDOW_ARGUMENTS(engine), ARG_BUFFER(engine->filter_work),
           ARG_BUFFER(engine->posteriors));
}

static void conv_forward(struct engine *engine, const struct tower_state *state, size_t i)
{
    const struct layer *layer = &state->tower->layers[i];
    size_t length = tensor_length(state, i + 1);
    size_t blocks = divide_up(layer->outputs, engine->shape->conv_outs);
    LAUNCH(engine->queue, "convolve", span_grid(engine, blocks, length, state->rows),
           ARG_BUFFER(state->values[i]), ARG_BUFFER(state->values[i + 1]),
           ARG_BUFFER(engine->packed), ARG_INT(state->forward_weights[i]), ARG_INT(layer->inputs),
           ARG_INT(layer->outputs), ARG_INT(layer->width), ARG_INT(layer->dilation), ARG_INT(0),
           ARG_INT(layer->relu ? 0 : INT_MIN), ARG_INT(layer->residual),
           ARG_BUFFER(state->values[i]), ARG_INT(false), ARG_INT(length), ARG_INT(state->pitch));
}

static void norm_forward(struct engine *engine, const struct tower_state *state, size_t i)
{
    const struct layer *layer = &state->tower->layers[i];
    size_t length = tensor_length(state, i), measured = engine->batch_statistics ? state->rows : 0;
    if (measured)
        LAUNCH(engine->queue, "norm_moments", ((struct grid){layer->outputs, 1, state->rows}),
               ARG_BUFFER(state->values[i]), ARG_BUFFER(engine->partial), ARG_INT(length),
               ARG_INT(state->pitch));
    LAUNCH(engine->queue, "norm_statistics", flat_grid(engine, layer->outputs),
           ARG_BUFFER(measured ? engine->partial : state->statistics[i]), ARG_INT(measured),
           ARG_INT(layer->outputs), ARG_INT(length), ARG_BUFFER(engine->parameters),
           ARG_INT(layer->running), ARG_BUFFER(state->statistics[i]));
    LAUNCH(engine->queue, "norm_forward", span_grid(engine, layer->outputs, length, state->rows),
           ARG_BUFFER(state->values[i]), ARG_BUFFER(state->values[i + 1]),
           ARG_BUFFER(engine->parameters), ARG_INT(layer->first), ARG_BUFFER(state->statistics[i]),
           ARG_INT(length), ARG_INT(state->pitch));
}

static void pick_forward(struct engine *engine, const struct tower_state *state, size_t i)
{
    const struct layer *layer = &state->tower->layers[i];
    size_t length = tensor_length(state, i);
    LAUNCH(engine->queue, "pick", pairs_grid(engine, length), ARG_BUFFER(state->values[i]),
           ARG_BUFFER(engine->embeddings), PICK_ARGUMENTS(engine, layer, length));
}

static void run_tower(struct engine *engine, const struct tower_state *state)
{
    for (size_t i = 0; i < state->tower->count; i++) switch (state->tower->layers[i].kind) {
        case LAYER_CONV: conv_forward(engine, state, i); break;
        case LAYER_NORM: norm_forward(engine, state, i); break;
        case LAYER_PICK: pick_forward(engine, state, i); break;
        }
}

/* These two take the tower's rows to be the windows' from `first` on. */
static void load_site_rows(struct engine *engine, size_t first)
{
    struct tower_state *site = &engine->site;
    reserve_rows(engine, site);
    LAUNCH(engine->queue, "site_inputs",
           span_grid(engine, site->tower->inputs, site->length, site->rows),
           ARG_BUFFER(engine->images), ARG_BUFFER(engine->windows), ARG_INT(engine->window_count),
           ARG_INT(first), ARG_BUFFER(site->values[0]), ARG_INT(site_row_outputs(engine)),
           ARG_INT(site->length), ARG_INT(site->pitch));
}

static void run_site_rows(struct engine *engine, size_t first, size_t all)
{
    const struct tower_state *site = &engine->site;
    size_t length = site_row_outputs(engine), channels = site->tower->outputs;
    size_t words = all * length * divide_up(channels, PLACE_WORDS) * PLACE_WORDS;
    queue_reserve(engine->queue, &engine->embeddings, words + GATES * engine->shape->conv_outs);
    run_tower(engine, site);
    LAUNCH(engine->queue, "embed_by_site", span_grid(engine, 1, length, site->rows),
           ARG_BUFFER(site->values[site->tower->count]), ARG_BUFFER(engine->embeddings),
           ARG_INT(first), ARG_INT(channels), ARG_INT(length), ARG_INT(site->pitch));
}

void engine_load_sites(struct engine *engine)
{
    if (engine->site.rows) load_site_rows(engine, 0);
}

void engine_run_sites(struct engine *engine)
{
    if (engine->site.rows) run_site_rows(engine, 0, engine->site.rows);
}

void engine_embed_sites(struct engine *engine, size_t most_rows)
{
    size_t all = engine->site.rows;
    for (size_t first = 0; first < all; first += most_rows) {
        engine->site.rows = MIN(most_rows, all - first);
        load_site_rows(engine, first);
        run_site_rows(engine, first, all);
    }
}

void engine_load_pairs(struct engine *engine, size_t outputs)
{
    const struct input_set *set = &engine->network->inputs;
    struct tower_state *pair = &engine->pair;
    bool published = inputs_are_published(set);
    pair->length = outputs + 2 * pair->tower->margin;
    reserve_rows(engine, pair);
    LAUNCH(engine->queue,
           published    ? "published_inputs"
           : set->parts ? "inputs_by_step"
                        : "inputs_by_site",
           pairs_grid(engine, pair->length), WINDOW_ARGUMENTS(engine),
           published ? ARG_INT(set->kind == INPUTS_HAPLOTYPES) : ARG_BUFFER(engine->posteriors),
           ARG_BUFFER(pair->values[0]), ARG_INT(pair->tower->inputs), ARG_INT(pair->length),
           ARG_INT(pair->pitch));
}

void engine_run_pairs(struct engine *engine)
{
    run_tower(engine, &engine->pair);
}

void engine_forward(struct engine *engine, size_t outputs)
{
    engine_load_sites(engine);
    engine_run_sites(engine);
    engine_load_pairs(engine, outputs);
    engine_run_pairs(engine);
}

void engine_reserve_results(struct engine *engine, size_t bins)
{
    engine->results_pitch = pitch_for(bins);
    queue_reserve(engine->queue, &engine->results, output_rows(engine) * engine->results_pitch);
}

void engine_predict(struct engine *engine, size_t first, float log_time_unit, float paper_log_shape)
{
    const struct tower_state *pair = &engine->pair;
    const struct tower *tower = pair->tower;
    size_t length = tensor_length(pair, tower->count);
    LAUNCH(engine->queue, "predict", span_grid(engine, 1, length, output_rows(engine)),
           ARG_BUFFER(pair->values[tower->count]), ARG_BUFFER(engine->results), ARG_INT(first),
           ARG_INT(engine->results_pitch), ARG_REAL(log_time_unit), ARG_BUFFER(pair->values[0]),
           ARG_INT(tower->inputs), ARG_INT(bin_slots(&engine->network->inputs)),
           ARG_INT(network_baseline(engine->network)), ARG_INT(tower->margin),
           ARG_INT(engine->network->loss == LOSS_PAPER), ARG_REAL(paper_log_shape), ARG_INT(length),
           ARG_INT(pair->pitch));
}

float *engine_read_log_means(struct engine *engine)
{
    enum { LOG_UNIT = 12 }; /* in the middle of the codes' range */
    size_t cells, bins = tensor_length(&engine->pair, engine->pair.tower->count);
    engine_reserve_results(engine, bins);
    engine_predict(engine, 0, LOG_UNIT, 0);
    uint32_t *results = NEW(uint32_t, cells = output_rows(engine) * engine->results_pitch);
    float *means = NULL;
    if (queue_read(engine->queue, engine->results, 0, cells, results) == 0)
        means = NEW(float, output_rows(engine) * bins);
    for (size_t row = 0; means && row < output_rows(engine); row++)
        for (size_t i = 0; i < bins; i++) {
            uint32_t grains =
                results[row * engine->results_pitch + i] >> (CHANCE_BITS + SHAPE_BITS);
            float octaves =
                (float)(grains * MEAN_GRAIN) / MEAN_PER_OCTAVE - (MEAN_OFFSET + LOG_UNIT);
            means[row * bins + i] = grains ? octaves * (float)M_LN2 : NAN;
        }
    free(results);
    return means;
}

struct channels engine_read(struct engine *engine, const struct tower_state *state, cl_mem tensor,
                            size_t channels)
{
    size_t words = state->rows * channels * state->pitch;
    struct channels copy = {NEW(float, words), state->pitch};
    if (queue_read(engine->queue, tensor, state->pitch, words, copy.data) == 0) return copy;
    free(copy.data);
    return (struct channels){0};
}

void engine_write(struct engine *engine, const struct tower_state *state, cl_mem tensor,
                  size_t channels, const float *lines)
{
    queue_write(engine->queue, tensor, state->pitch, state->rows * channels * state->pitch, lines);
}
