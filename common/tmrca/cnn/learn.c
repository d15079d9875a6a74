#include "tmrca/cnn/learn.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define BETA1 0.9
#define BETA2 0.999
#define EPSILON 1e-8

/* Add up the rows of partial sums into the gradient, from parameter `first` on. */
static void sum_rows(struct engine *engine, size_t rows, size_t first, size_t count)
{
    LAUNCH(engine->queue, "sum_rows", flat_grid(engine, count), ARG_BUFFER(engine->partial),
           ARG_INT(rows), ARG_INT(count), ARG_BUFFER(engine->gradient), ARG_INT(first));
}

void learn_loss(struct engine *engine, const uint32_t *labels, double weight, double broken)
{
    const struct network *network = engine->network;
    const struct tower_state *pair = &engine->pair;
    size_t last = network->pair.count;
    struct grid grid = {1, 1, output_rows(engine)};
    double scale = weight > 0 ? 1 / weight : 0;
    queue_reserve(engine->queue, &engine->labels, (grid.z + 1) * pair->pitch);
    queue_write(engine->queue, engine->labels, pair->pitch, grid.z * pair->pitch, labels);
#define LOSS_ARGUMENTS                                                                             \
    ARG_BUFFER(pair->values[last]), ARG_BUFFER(pair->derivatives[last]),                           \
        ARG_BUFFER(engine->labels), ARG_BUFFER(engine->partial), ARG_REAL(scale),                  \
        ARG_INT(tensor_length(pair, last)), ARG_INT(pair->pitch)
    if (network->loss == LOSS_PAPER)
        LAUNCH(engine->queue, "paper_loss", grid, LOSS_ARGUMENTS, ARG_BUFFER(engine->parameters),
               ARG_INT(network->weights), ARG_REAL(broken * scale));
    else
        LAUNCH(engine->queue, "gamma_loss", grid, LOSS_ARGUMENTS, ARG_BUFFER(pair->values[0]),
               ARG_INT(network->pair.inputs), ARG_INT(bin_slots(&network->inputs)),
               ARG_INT(network_baseline(network)), ARG_INT(network->pair.margin));
    sum_rows(engine, grid.z, network->weights, NETWORK_TASKS + 1);
}

int learn_last_loss(struct engine *engine, float *loss)
{
    return queue_read(engine->queue, engine->gradient, engine->network->trained, 1, loss);
}

static void conv_backward(struct engine *engine, const struct tower_state *state, size_t i,
                          bool to_input)
{
    const struct layer *layer = &state->tower->layers[i];
    const struct kernel_shape *shape = engine->shape;
    struct grid grid = {divide_up(layer->outputs, shape->grad_outs),
                        divide_up(layer->inputs * layer->width, shape->grad_taps), state->rows};
    LAUNCH(engine->queue, "convolve_gradient", grid, ARG_BUFFER(state->values[i]),
           ARG_BUFFER(state->derivatives[i + 1]), ARG_BUFFER(engine->partial),
           ARG_INT(layer->inputs), ARG_INT(layer->outputs), ARG_INT(layer->width),
           ARG_INT(layer->dilation), ARG_INT(layer->relu ? 0 : INT_MIN),
           ARG_INT(tensor_length(state, i + 1)), ARG_INT(state->pitch));
    sum_rows(engine, state->rows, layer->first, layer_parameters(layer));
    if (!to_input) return;
    size_t length = tensor_length(state, i), blocks = divide_up(layer->inputs, shape->conv_outs);
    int reach = (int)((layer->width - 1) * layer->dilation);
    LAUNCH(engine->queue, "convolve", span_grid(engine, blocks, length, state->rows),
           ARG_BUFFER(state->derivatives[i + 1]), ARG_BUFFER(state->derivatives[i]),
           ARG_BUFFER(engine->packed), ARG_INT(state->backward_weights[i]), ARG_INT(layer->outputs),
           ARG_INT(layer->inputs), ARG_INT(layer->width), ARG_INT(layer->dilation), ARG_INT(-reach),
           ARG_INT(INT_MIN), ARG_INT(layer->residual), ARG_BUFFER(state->values[i]),
           ARG_INT(layer->relu), ARG_INT(length), ARG_INT(state->pitch));
}

static void norm_backward(struct engine *engine, const struct tower_state *state, size_t i,
                          bool to_input)
{
    const struct layer *layer = &state->tower->layers[i];
    size_t length = tensor_length(state, i);
    LAUNCH(engine->queue, "norm_gradient", ((struct grid){layer->outputs, 1, state->rows}),
           ARG_BUFFER(state->values[i]), ARG_BUFFER(state->derivatives[i + 1]),
           ARG_BUFFER(engine->partial), ARG_BUFFER(state->statistics[i]), ARG_INT(length),
           ARG_INT(state->pitch));
    sum_rows(engine, state->rows, layer->first, layer_parameters(layer));
    if (!to_input) return;
    double share = engine->batch_statistics ? 1 / (double)(state->rows * length) : 0;
    LAUNCH(engine->queue, "norm_backward", span_grid(engine, layer->outputs, length, state->rows),
           ARG_BUFFER(state->values[i]), ARG_BUFFER(state->derivatives[i + 1]),
           ARG_BUFFER(state->derivatives[i]), ARG_BUFFER(engine->parameters),
           ARG_BUFFER(engine->gradient), ARG_INT(layer->first), ARG_BUFFER(state->statistics[i]),
           ARG_REAL(share), ARG_INT(length), ARG_INT(state->pitch));
}

static void pick_backward(struct engine *engine, const struct tower_state *state, size_t i)
{
    const struct layer *layer = &state->tower->layers[i];
    size_t length = tensor_length(state, i);
    struct grid grid = {flat_grid(engine, length).x,
                        divide_up(layer->outputs, engine->shape->conv_outs), engine->window_count};
    LAUNCH(engine->queue, "pick_backward", grid, ARG_BUFFER(state->derivatives[i]),
           ARG_BUFFER(engine->site.derivatives[engine->site.tower->count]),
           PICK_ARGUMENTS(engine, layer, length));
}

static void tower_backward(struct engine *engine, const struct tower_state *state, bool to_input)
{
    for (size_t i = state->tower->count; i-- > 0;) switch (state->tower->layers[i].kind) {
        case LAYER_CONV: conv_backward(engine, state, i, i || to_input); break;
        case LAYER_NORM: norm_backward(engine, state, i, i || to_input); break;
        case LAYER_PICK: pick_backward(engine, state, i); break;
        }
}

/* The gates reach the output through every pick, as well as through the first layer. */
static void gates_backward(struct engine *engine, const struct tower_state *state)
{
    for (size_t i = 0; i < state->tower->count; i++) {
        const struct layer *layer = &state->tower->layers[i];
        if (layer->kind != LAYER_PICK) continue;
        size_t length = tensor_length(state, i);
        struct grid grid = {flat_grid(engine, length).x, GATES, state->rows};
        LAUNCH(engine->queue, "pick_gate_gradient", grid, ARG_BUFFER(state->derivatives[i]),
               ARG_BUFFER(engine->embeddings), PICK_ARGUMENTS(engine, layer, length),
               ARG_BUFFER(state->derivatives[0]), ARG_INT(state->tower->inputs));
    }
}

void learn_backward(struct engine *engine, bool to_inputs)
{
    const struct tower_state *site = &engine->site;
    if (site->rows)
        queue_clear(engine->queue, site->derivatives[site->tower->count],
                    (site->rows * site->tower->outputs + 1) * site->pitch);
    tower_backward(engine, &engine->pair, to_inputs);
    tower_backward(engine, &engine->site, to_inputs);
    if (to_inputs) gates_backward(engine, &engine->pair);
}

/* What kernels/muon.cl needs: two padded copies of the weights, and two squares. */
static size_t muon_words(size_t outputs, size_t taps)
{
    enum { PADDING = 16 };
    return 2 * MIN(outputs, taps) * PADDING *
           (divide_up(outputs, PADDING) + divide_up(taps, PADDING));
}

void learn_use_muon(struct engine *engine)
{
    const struct network *network = engine->network;
    cl_int layers[2 * MOST_LAYERS][4], *marks = NEW(cl_int, network->trained);
    size_t count = 0, words = 0, sites = network->site.count;
    for (size_t i = 0; i + 1 < sites + network->pair.count; i++) {
        const struct layer *layer =
            i < sites ? &network->site.layers[i] : &network->pair.layers[i - sites];
        size_t taps = layer->inputs * layer->width;
        if (layer->kind != LAYER_CONV) continue;
        size_t fields[] = {layer->first, layer->outputs, taps, words};
        for (size_t f = 0; f < COUNT_OF(fields); f++) layers[count][f] = (cl_int)fields[f];
        for (size_t w = 0; w < layer->outputs * taps; w++) marks[layer->first + w] = 1;
        words += muon_words(layer->outputs, taps);
        count++;
    }
    engine->muon_count = count;
    engine->muon_layers = queue_buffer(engine->queue, 4 * count);
    engine->muon_scratch = queue_buffer(engine->queue, words);
    queue_write(engine->queue, engine->muon_layers, 0, 4 * count, layers);
    queue_write(engine->queue, engine->by_muon, 0, network->trained, marks);
    free(marks);
}

void learn_step(struct engine *engine, int64_t step, double rate, double clip)
{
    size_t count = engine->network->trained;
    double first = 1 - pow(BETA1, (double)step), second = sqrt(1 - pow(BETA2, (double)step));
    LAUNCH(engine->queue, "gradient_length", ((struct grid){1, 1, 1}), ARG_BUFFER(engine->gradient),
           ARG_INT(count), ARG_BUFFER(engine->gradient_length));
    LAUNCH(engine->queue, "adam", flat_grid(engine, count), ARG_BUFFER(engine->parameters),
           ARG_BUFFER(engine->gradient), ARG_BUFFER(engine->moments), ARG_INT(count),
           ARG_BUFFER(engine->gradient_length), ARG_REAL(clip), ARG_REAL(rate * second / first),
           ARG_REAL(EPSILON * second), ARG_REAL(BETA1), ARG_REAL(BETA2),
           ARG_BUFFER(engine->by_muon));
    if (engine->muon_count)
        LAUNCH(engine->queue, "muon", ((struct grid){engine->muon_count, 1, 1}),
               ARG_BUFFER(engine->parameters), ARG_BUFFER(engine->moments),
               ARG_BUFFER(engine->muon_layers), ARG_BUFFER(engine->muon_scratch), ARG_REAL(rate));
    engine_repack(engine);
}
