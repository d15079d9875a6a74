#include "tmrca/cnn/engine.h"

#include <limits.h>
#include <stdlib.h>

enum { WIDEST_VECTOR = 16 };
#define MOST_TENSOR_WORDS ((size_t)1 << 31)

/* Room for a vector past the end, and an odd number of cache lines, so that the lines of a tensor
 * fall in different cache sets. */
static size_t pitch_for(size_t sites)
{
    return ((divide_up(sites, WIDEST_VECTOR) + 1) | 1) * WIDEST_VECTOR;
}

/* What kernels may read past a tensor's last line. */
static size_t overrun(const struct engine *engine, const struct stack *stack)
{
    return stack->pitch + engine->shape->span;
}

static cl_mem new_tensor(struct engine *engine, const struct stack *stack, size_t channels)
{
    size_t words = (stack->rows * channels + 1) * stack->pitch;
    return queue_buffer(engine->queue, words + overrun(engine, stack));
}

static struct mirror new_mirror(struct engine *engine, const struct stack *stack, size_t channels)
{
    return queue_mirror(engine->queue, stack->pitch, stack->rows * channels * stack->pitch,
                        overrun(engine, stack));
}

cl_mem engine_new_offers(struct engine *engine)
{
    return new_tensor(engine, &engine->site, engine->site.tower->outputs);
}

static size_t widest_tensor(const struct tower *tower)
{
    size_t most = tower->inputs;
    for (size_t i = 0; i < tower->count; i++) most = MAX(most, tower->layers[i].outputs);
    return most;
}

/* A pick works in place. Inference passes its tensors between two buffers. */
static void allocate_stack(struct engine *engine, struct stack *stack)
{
    const struct tower *tower = stack->tower;
    bool learns = engine->size.learns;
    cl_mem shared[2] = {0};
    size_t turn = 0;
    if (!tower->count) return;
    for (int slot = 0; slot < SLOTS; slot++) {
        stack->input[slot] = new_mirror(engine, stack, tower->inputs);
        if (!learns) shared[slot] = new_tensor(engine, stack, widest_tensor(tower));
    }
    if (learns) stack->derivatives[0] = new_tensor(engine, stack, tower->inputs);
    for (size_t i = 0; i < tower->count; i++) {
        const struct layer *layer = &tower->layers[i];
        stack->values[i + 1] = stack->values[i];
        stack->derivatives[i + 1] = stack->derivatives[i];
        if (layer->kind == LAYER_PICK) continue;
        stack->values[i + 1] =
            learns ? new_tensor(engine, stack, layer->outputs) : shared[turn++ % 2];
        if (learns) stack->derivatives[i + 1] = new_tensor(engine, stack, layer->outputs);
        if (layer->kind == LAYER_NORM)
            stack->statistics[i] = queue_buffer(engine->queue, 2 * layer->outputs);
    }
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
    struct stack *stacks[] = {&engine->site, &engine->pair};
    struct sources sources = {0};
    size_t block = engine->shape->conv_outs;
    for (size_t s = 0; s < COUNT_OF(stacks); s++)
        for (size_t i = 0; i < stacks[s]->tower->count; i++) {
            const struct layer *layer = &stacks[s]->tower->layers[i];
            if (layer->kind != LAYER_CONV) continue;
            stacks[s]->forward_weights[i] = add_sources(&sources, layer, false, block);
            if (engine->size.learns)
                stacks[s]->backward_weights[i] = add_sources(&sources, layer, true, block);
        }
    engine->packed_count = sources.count;
    engine->packed = queue_buffer(engine->queue, sources.count);
    engine->sources = queue_buffer(engine->queue, sources.count);
    queue_write(engine->queue, engine->sources, 0, sources.count, sources.items);
    free(sources.items);
}

/* Room for any layer's partial sums, one set for each row. */
static size_t partial_words(const struct stack *stack)
{
    size_t most = NETWORK_TASKS + 1;
    for (size_t i = 0; i < stack->tower->count; i++)
        most = MAX(most, layer_parameters(&stack->tower->layers[i]));
    return most * stack->rows;
}

static void allocate_learning(struct engine *engine)
{
    size_t trained = engine->network->trained;
    for (int slot = 0; slot < SLOTS; slot++)
        engine->labels[slot] = new_mirror(engine, &engine->pair, NETWORK_OUTPUTS);
    engine->partial = queue_buffer(engine->queue,
                                   MAX(partial_words(&engine->site), partial_words(&engine->pair)));
    engine->gradient = queue_mirror(engine->queue, trained, SLOTS, WIDEST_VECTOR);
    engine->moments = queue_buffer(engine->queue, 2 * trained);
    engine->gradient_length = queue_buffer(engine->queue, 1);
    engine->by_muon = queue_buffer(engine->queue, trained);
}

static bool fits(const struct stack *stack)
{
    return stack->rows * widest_tensor(stack->tower) * stack->pitch < MOST_TENSOR_WORDS;
}

int engine_open(struct engine *engine, const struct kernels *kernels, const struct network *network,
                const float *parameters, struct engine_size size)
{
    size_t sites = size.outputs + 2 * network->pair.margin;
    *engine = (struct engine){
        .network = network,
        .shape = kernels->shape,
        .queue = queue_open(&kernels->device, kernels->shape->team),
        .size = size,
        .site = {&network->site, pitch_for(sites + 2 * network->site.margin), .rows = size.groups},
        .pair = {&network->pair, pitch_for(sites), .rows = size.groups * size.per_group},
    };
    if (!fits(&engine->site) || !fits(&engine->pair))
        return fail("a layer's output would take over 8 GB; use fewer or shorter windows");
    allocate_stack(engine, &engine->site);
    allocate_stack(engine, &engine->pair);
    for (int slot = 0; slot < SLOTS; slot++)
        engine->results[slot] = new_mirror(engine, &engine->pair, NETWORK_OUTPUTS);
    if (size.learns) allocate_learning(engine);
    plan_packing(engine);
    engine->parameters = queue_buffer(engine->queue, network->total);
    engine_set_parameters(engine, parameters);
    return queue_finish(engine->queue);
}

void engine_close(struct engine *engine)
{
    for (int slot = 0; engine->queue && slot < SLOTS; slot++) engine_await(engine, slot);
    queue_close(engine->queue);
    engine->queue = NULL;
}

void engine_set_parameters(struct engine *engine, const float *parameters)
{
    queue_write(engine->queue, engine->parameters, 0, engine->network->total, parameters);
    engine_repack(engine);
}

void engine_repack(struct engine *engine)
{
    if (!engine->packed_count) return;
    LAUNCH(engine->queue, "pack_weights", flat_grid(engine, engine->packed_count),
           ARG_BUFFER(engine->parameters), ARG_BUFFER(engine->sources), ARG_BUFFER(engine->packed),
           ARG_INT(engine->packed_count));
}

struct sheet engine_input(const struct stack *stack, int slot, size_t row)
{
    return (struct sheet){stack->input[slot].host + row * stack->tower->inputs * stack->pitch,
                          stack->pitch};
}

struct sheet engine_results(const struct engine *engine, int slot, size_t row)
{
    size_t pitch = engine->pair.pitch;
    return (struct sheet){engine->results[slot].host + row * NETWORK_OUTPUTS * pitch, pitch};
}

static void conv_forward(struct engine *engine, const struct stack *stack, size_t i)
{
    const struct layer *layer = &stack->tower->layers[i];
    size_t length = stack_length(stack, i + 1);
    size_t blocks = divide_up(layer->outputs, engine->shape->conv_outs);
    LAUNCH(engine->queue, "convolve", span_grid(engine, blocks, length, stack->rows),
           ARG_BUFFER(stack->values[i]), ARG_BUFFER(stack->values[i + 1]),
           ARG_BUFFER(engine->packed), ARG_INT(stack->forward_weights[i]), ARG_INT(layer->inputs),
           ARG_INT(layer->outputs), ARG_INT(layer->width), ARG_INT(layer->dilation), ARG_INT(0),
           ARG_INT(layer->relu ? 0 : INT_MIN), ARG_INT(layer->residual),
           ARG_BUFFER(stack->values[i]), ARG_INT(false), ARG_INT(length), ARG_INT(stack->pitch));
}

static void norm_forward(struct engine *engine, const struct stack *stack, size_t i)
{
    const struct layer *layer = &stack->tower->layers[i];
    size_t length = stack_length(stack, i), measured = engine->batch_statistics ? stack->rows : 0;
    if (measured)
        LAUNCH(engine->queue, "norm_moments", ((struct grid){layer->outputs, 1, stack->rows}),
               ARG_BUFFER(stack->values[i]), ARG_BUFFER(engine->partial), ARG_INT(length),
               ARG_INT(stack->pitch));
    LAUNCH(engine->queue, "norm_statistics", flat_grid(engine, layer->outputs),
           ARG_BUFFER(measured ? engine->partial : stack->statistics[i]), ARG_INT(measured),
           ARG_INT(layer->outputs), ARG_INT(length), ARG_BUFFER(engine->parameters),
           ARG_INT(layer->running), ARG_BUFFER(stack->statistics[i]));
    LAUNCH(engine->queue, "norm_forward", span_grid(engine, layer->outputs, length, stack->rows),
           ARG_BUFFER(stack->values[i]), ARG_BUFFER(stack->values[i + 1]),
           ARG_BUFFER(engine->parameters), ARG_INT(layer->first), ARG_BUFFER(stack->statistics[i]),
           ARG_INT(length), ARG_INT(stack->pitch));
}

static void pick_forward(struct engine *engine, const struct stack *stack, size_t i)
{
    const struct layer *layer = &stack->tower->layers[i];
    size_t length = stack_length(stack, i);
    LAUNCH(engine->queue, "pick", span_grid(engine, layer->outputs, length, stack->rows),
           ARG_BUFFER(stack->values[i]), ARG_BUFFER(stack->values[0]),
           PICK_ARGUMENTS(engine, layer, *engine_offers(engine), length));
}

static void run_stack(struct engine *engine, struct stack *stack, int slot)
{
    const struct tower *tower = stack->tower;
    if (!tower->count) return;
    queue_upload(engine->queue, &stack->input[slot], stack->rows * tower->inputs * stack->pitch);
    stack->values[0] = stack->input[slot].buffer;
    for (size_t i = 0; i < tower->count; i++) switch (tower->layers[i].kind) {
        case LAYER_CONV: conv_forward(engine, stack, i); break;
        case LAYER_NORM: norm_forward(engine, stack, i); break;
        case LAYER_PICK: pick_forward(engine, stack, i); break;
        }
}

void engine_run_sites(struct engine *engine, int slot, size_t outputs)
{
    engine->site.sites = outputs + 2 * (engine->pair.tower->margin + engine->site.tower->margin);
    run_stack(engine, &engine->site, slot);
}

void engine_run_pairs(struct engine *engine, int slot, size_t rows, size_t outputs)
{
    engine->pair.rows = rows;
    engine->pair.sites = outputs + 2 * engine->pair.tower->margin;
    run_stack(engine, &engine->pair, slot);
}

void engine_predict(struct engine *engine, int slot, float paper_log_shape)
{
    const struct stack *pair = &engine->pair;
    const struct tower *tower = pair->tower;
    size_t length = stack_length(pair, tower->count);
    LAUNCH(engine->queue, "predict", span_grid(engine, 1, length, pair->rows),
           ARG_BUFFER(pair->values[tower->count]), ARG_BUFFER(engine->results[slot].buffer),
           ARG_BUFFER(pair->values[0]), ARG_INT(tower->inputs),
           ARG_INT(network_baseline(engine->network)), ARG_INT(tower->margin),
           ARG_INT(engine->network->loss == LOSS_PAPER), ARG_REAL(paper_log_shape), ARG_INT(length),
           ARG_INT(pair->pitch));
    queue_download(engine->queue, &engine->results[slot],
                   pair->rows * NETWORK_OUTPUTS * pair->pitch, &engine->done[slot]);
}

int engine_await(struct engine *engine, int slot)
{
    return queue_await(engine->queue, &engine->done[slot]);
}

int engine_read(struct engine *engine, const struct stack *stack, cl_mem tensor, size_t channels,
                float *to)
{
    return queue_read(engine->queue, tensor, stack->pitch, channels * stack->pitch, to);
}
