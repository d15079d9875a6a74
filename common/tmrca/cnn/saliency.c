/* Input times gradient, around the sites where each pair's estimate is youngest and oldest. */
#include <stdlib.h>

#include "stream/codes.h"
#include "tmrca/cnn/explain.h"
#include "tmrca/cnn/learn.h"

enum { RECENT, MIDDLE, DEEP, CLASSES, USUAL_BINS = 50 /* on each side */ };
static const char *const CLASS_NAMES[CLASSES] = {"recent", "middle", "deep"};

struct cell {
    double saliency, gradient;
};

/* Cells by age, input (the pair's first) and bin. Bin `side` is centred on the target. */
struct tallies {
    size_t targets[CLASSES], inputs, side, bin;
    struct cell cells[];
};

static size_t cell_index(const struct tallies *tallies, size_t age, size_t input, size_t bin)
{
    return (age * tallies->inputs + input) * (2 * tallies->side + 1) + bin;
}

static void *open_tallies(const struct engine *engine, const struct explain_options *options)
{
    const struct network *network = engine->network;
    size_t reach = network->pair.margin + network->site.margin;
    struct tallies shape = {.inputs = network->pair.inputs +
                                      (network->site.count ? network->site.inputs : 0),
                            .bin = options->bin ? (size_t)options->bin : reach / USUAL_BINS + 1};
    shape.side = (reach + shape.bin / 2) / shape.bin;
    struct tallies *tallies =
        xcalloc(1, sizeof shape + cell_index(&shape, CLASSES, 0, 0) * sizeof(struct cell));
    *tallies = shape;
    return tallies;
}

/* Raw inputs are not on a common scale, so they are taken after a leading norm. */
static int add_stack(struct tallies *tallies, struct engine *engine, const struct stack *stack,
                     size_t age, size_t first_input)
{
    const struct tower *tower = stack->tower;
    if (!tower->count) return 0;
    size_t tensor = tower->layers[0].kind == LAYER_NORM, size = tower->inputs * stack->pitch;
    size_t centre = stack->sites / 2, origin = tallies->side * tallies->bin + tallies->bin / 2;
    float *values = NEW(float, 2 * size), *derivatives = values + size;
    int result = engine_read(engine, stack, stack->values[tensor], tower->inputs, values);
    if (result == 0)
        result = engine_read(engine, stack, stack->derivatives[tensor], tower->inputs, derivatives);
    int baseline = network_baseline(engine->network);
    if (stack == &engine->pair && baseline >= 0 && !tensor)
        derivatives[(size_t)baseline * stack->pitch + centre] += 1;
    for (size_t c = 0; c < tower->inputs; c++)
        for (size_t s = 0, at = c * stack->pitch; s < stack->sites; s++, at++) {
            size_t bin =
                MIN((origin + s - MIN(centre, origin + s)) / tallies->bin, 2 * tallies->side);
            struct cell *cell = &tallies->cells[cell_index(tallies, age, first_input + c, bin)];
            cell->saliency += fabsf(values[at] * derivatives[at]);
            cell->gradient += derivatives[at];
        }
    free(values);
    return result;
}

static int add_target(struct tallies *tallies, const struct subject *subject, size_t site)
{
    struct engine *engine = subject->engine;
    struct window window = {(ptrdiff_t)site, 1};
    double time = mean_decode(subject->estimate->mean[site]);
    size_t age = time < subject->options->recent ? RECENT
                 : time > subject->options->deep ? DEEP
                                                 : MIDDLE;
    float one = 1;
    subject_load(subject, window);
    subject_run(subject, window);
    queue_write(engine->queue, engine->pair.derivatives[engine->pair.tower->count],
                engine->pair.pitch, 1, &one);
    learn_backward(engine, true);
    tallies->targets[age]++;
    if (add_stack(tallies, engine, &engine->pair, age, 0) < 0) return -1;
    return add_stack(tallies, engine, &engine->site, age, engine->pair.tower->inputs);
}

static int add(void *tallies, const struct subject *subject)
{
    const uint16_t *means = subject->estimate->mean;
    size_t youngest = subject->span.first, oldest = youngest;
    for (size_t s = youngest; s < subject->span.end; s++) {
        if (means[s] < means[youngest]) youngest = s;
        if (means[s] > means[oldest]) oldest = s;
    }
    return add_target(tallies, subject, youngest) < 0 ? -1 : add_target(tallies, subject, oldest);
}

static void write_input(const struct tallies *tallies, const struct network *network, size_t age,
                        size_t input, struct output *out)
{
    const struct input_set *set = network->inputs;
    bool of_pair = input < set->pair_channels;
    double targets = (double)tallies->targets[age];
    for (size_t bin = 0; bin <= 2 * tallies->side; bin++) {
        const struct cell *cell = &tallies->cells[cell_index(tallies, age, input, bin)];
        output_text(out, CLASS_NAMES[age]);
        output_text(out, of_pair ? "pair" : "site");
        output_text(out,
                    of_pair ? set->pair_names[input] : set->site_names[input - set->pair_channels]);
        output_integer(out, ((int64_t)bin - (int64_t)tallies->side) * (int64_t)tallies->bin);
        output_real(out, cell->saliency / targets);
        output_real(out, cell->gradient / targets);
        output_integer(out, (int64_t)tallies->targets[age]);
        output_end_row(out);
    }
}

static void write_table(const void *context, const struct network *network, struct output *out)
{
    const struct tallies *tallies = context;
    output_printf(out, "class\ttower\tinput\toffset\tsaliency\tgradient\ttargets\n");
    for (size_t age = 0; age < CLASSES; age++)
        for (size_t input = 0; tallies->targets[age] && input < tallies->inputs; input++)
            write_input(tallies, network, age, input, out);
}

const struct analysis saliency_analysis = {1, open_tallies, add, write_table};
