#include "tmrca/cnn/learn.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define BETA1 0.9
#define BETA2 0.999
#define EPSILON 1e-8

struct sheet learn_labels(const struct engine *engine, int slot, size_t row)
{
    size_t pitch = engine->pair.pitch;
    return (struct sheet){engine->labels[slot].host + row * NETWORK_OUTPUTS * pitch, pitch};
}

/* Add up the rows of partial sums into the gradient, from parameter `first` on. */
static void sum_rows(struct engine *engine, size_t rows, size_t first, size_t count)
{
    LAUNCH(engine->queue, "sum_rows", flat_grid(engine, count), ARG_BUFFER(engine->partial),
           ARG_INT(rows), ARG_INT(count), ARG_BUFFER(engine->gradient.buffer), ARG_INT(first));
}

void learn_loss(struct engine *engine, int slot, double weight, double broken)
{
    const struct network *network = engine->network;
    const struct stack *pair = &engine->pair;
    size_t last = network->pair.count;
    struct grid grid = {1, 1, pair->rows};
    double scale = weight > 0 ? 1 / weight : 0;
    queue_upload(engine->queue, &engine->labels[slot], pair->rows * NETWORK_OUTPUTS * pair->pitch);
#define LOSS_ARGUMENTS                                                                             \
    ARG_BUFFER(pair->values[last]), ARG_BUFFER(pair->derivatives[last]),                           \
        ARG_BUFFER(engine->labels[slot].buffer), ARG_BUFFER(engine->partial), ARG_REAL(scale),     \
        ARG_INT(stack_length(pair, last)), ARG_INT(pair->pitch)
    if (network->loss == LOSS_PAPER)
        LAUNCH(engine->queue, "paper_loss", grid, LOSS_ARGUMENTS, ARG_BUFFER(engine->parameters),
               ARG_INT(network->weights), ARG_REAL(broken * scale));
    else
        LAUNCH(engine->queue, "gamma_loss", grid, LOSS_ARGUMENTS, ARG_BUFFER(pair->values[0]),
               ARG_INT(network->pair.inputs), ARG_INT(network_baseline(network)),
               ARG_INT(network->pair.margin));
    sum_rows(engine, pair->rows, network->weights, NETWORK_TASKS + 1);
    struct mirror loss = engine->gradient;
    loss.host += slot;
    queue_download(engine->queue, &loss, 1, &engine->done[slot]);
}

float learn_last_loss(const struct engine *engine, int slot)
{
    return engine->gradient.host[slot];
}

static void conv_backward(struct engine *engine, const struct stack *stack, size_t i, bool to_input)
{
    const struct layer *layer = &stack->tower->layers[i];
    const struct kernel_shape *shape = engine->shape;
    struct grid grid = {divide_up(layer->outputs, shape->grad_outs),
                        divide_up(layer->inputs * layer->width, shape->grad_taps), stack->rows};
    LAUNCH(engine->queue, "convolve_gradient", grid, ARG_BUFFER(stack->values[i]),
           ARG_BUFFER(stack->derivatives[i + 1]), ARG_BUFFER(engine->partial),
           ARG_INT(layer->inputs), ARG_INT(layer->outputs), ARG_INT(layer->width),
           ARG_INT(layer->dilation), ARG_INT(layer->relu ? 0 : INT_MIN),
           ARG_INT(stack_length(stack, i + 1)), ARG_INT(stack->pitch));
    sum_rows(engine, stack->rows, layer->first, layer_parameters(layer));
    if (!to_input) return;
    size_t length = stack_length(stack, i), blocks = divide_up(layer->inputs, shape->conv_outs);
    int reach = (int)((layer->width - 1) * layer->dilation);
    LAUNCH(engine->queue, "convolve", span_grid(engine, blocks, length, stack->rows),
           ARG_BUFFER(stack->derivatives[i + 1]), ARG_BUFFER(stack->derivatives[i]),
           ARG_BUFFER(engine->packed), ARG_INT(stack->backward_weights[i]), ARG_INT(layer->outputs),
           ARG_INT(layer->inputs), ARG_INT(layer->width), ARG_INT(layer->dilation), ARG_INT(-reach),
           ARG_INT(INT_MIN), ARG_INT(layer->residual), ARG_BUFFER(stack->values[i]),
           ARG_INT(layer->relu), ARG_INT(length), ARG_INT(stack->pitch));
}

static void norm_backward(struct engine *engine, const struct stack *stack, size_t i, bool to_input)
{
    const struct layer *layer = &stack->tower->layers[i];
    size_t length = stack_length(stack, i);
    LAUNCH(engine->queue, "norm_gradient", ((struct grid){layer->outputs, 1, stack->rows}),
           ARG_BUFFER(stack->values[i]), ARG_BUFFER(stack->derivatives[i + 1]),
           ARG_BUFFER(engine->partial), ARG_BUFFER(stack->statistics[i]), ARG_INT(length),
           ARG_INT(stack->pitch));
    sum_rows(engine, stack->rows, layer->first, layer_parameters(layer));
    if (!to_input) return;
    double share = engine->batch_statistics ? 1 / (double)(stack->rows * length) : 0;
    LAUNCH(engine->queue, "norm_backward", span_grid(engine, layer->outputs, length, stack->rows),
           ARG_BUFFER(stack->values[i]), ARG_BUFFER(stack->derivatives[i + 1]),
           ARG_BUFFER(stack->derivatives[i]), ARG_BUFFER(engine->parameters),
           ARG_BUFFER(engine->gradient.buffer), ARG_INT(layer->first),
           ARG_BUFFER(stack->statistics[i]), ARG_REAL(share), ARG_INT(length),
           ARG_INT(stack->pitch));
}

static void pick_backward(struct engine *engine, const struct stack *stack, size_t i)
{
    const struct layer *layer = &stack->tower->layers[i];
    const struct stack *site = &engine->site;
    size_t length = stack_length(stack, i);
    LAUNCH(engine->queue, "pick_backward", span_grid(engine, layer->outputs, length, site->rows),
           ARG_BUFFER(stack->derivatives[i]), ARG_BUFFER(stack->values[0]),
           PICK_ARGUMENTS(engine, layer, site->derivatives[site->tower->count], length));
}

static void stack_backward(struct engine *engine, const struct stack *stack, bool to_input)
{
    for (size_t i = stack->tower->count; i-- > 0;) switch (stack->tower->layers[i].kind) {
        case LAYER_CONV: conv_backward(engine, stack, i, i || to_input); break;
        case LAYER_NORM: norm_backward(engine, stack, i, i || to_input); break;
        case LAYER_PICK: pick_backward(engine, stack, i); break;
        }
}

/* The gates reach the output through every pick, as well as through the first layer. */
static void gates_backward(struct engine *engine, const struct stack *stack)
{
    for (size_t i = 0; i < stack->tower->count; i++) {
        const struct layer *layer = &stack->tower->layers[i];
        if (layer->kind != LAYER_PICK) continue;
        size_t length = stack_length(stack, i);
        LAUNCH(engine->queue, "pick_gate_gradient",
               span_grid(engine, NETWORK_GATES, length, stack->rows),
               ARG_BUFFER(stack->derivatives[i]), ARG_BUFFER(stack->derivatives[0]),
               PICK_ARGUMENTS(engine, layer, *engine_offers(engine), length),
               ARG_INT(layer->outputs));
    }
}

void learn_backward(struct engine *engine, bool to_inputs)
{
    stack_backward(engine, &engine->pair, to_inputs);
    stack_backward(engine, &engine->site, to_inputs);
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
    LAUNCH(engine->queue, "gradient_length", ((struct grid){1, 1, 1}),
           ARG_BUFFER(engine->gradient.buffer), ARG_INT(count),
           ARG_BUFFER(engine->gradient_length));
    LAUNCH(engine->queue, "adam", flat_grid(engine, count), ARG_BUFFER(engine->parameters),
           ARG_BUFFER(engine->gradient.buffer), ARG_BUFFER(engine->moments), ARG_INT(count),
           ARG_BUFFER(engine->gradient_length), ARG_REAL(clip), ARG_REAL(rate * second / first),
           ARG_REAL(EPSILON * second), ARG_REAL(BETA1), ARG_REAL(BETA2),
           ARG_BUFFER(engine->by_muon));
    if (engine->muon_count)
        LAUNCH(engine->queue, "muon", ((struct grid){engine->muon_count, 1, 1}),
               ARG_BUFFER(engine->parameters), ARG_BUFFER(engine->moments),
               ARG_BUFFER(engine->muon_layers), ARG_BUFFER(engine->muon_scratch), ARG_REAL(rate));
    engine_repack(engine);
}
