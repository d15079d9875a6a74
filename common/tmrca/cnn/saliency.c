/* Input times gradient, around the bins where each pair's estimate is youngest and oldest. */
#include <stdlib.h>

#include "stream/codes.h"
#include "tmrca/cnn/explain.h"
#include "tmrca/cnn/learn.h"

enum { RECENT, MIDDLE, DEEP, CLASSES, USUAL_BINS = 50 /* of offsets, on each side */ };
enum { USUAL_STEP = 6 }; /* sites */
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
    size_t reach =
        network->pair.margin * (network->inputs.parts ? USUAL_STEP : 1) + network->site.margin;
    struct tallies shape = {.inputs = network->pair.inputs +
                                      (network->site.count ? network->site.inputs : 0),
                            .bin = options->bin ? (size_t)options->bin : reach / USUAL_BINS + 1};
    shape.side = (reach + shape.bin / 2) / shape.bin;
    struct tallies *tallies =
        xcalloc(1, sizeof shape + cell_index(&shape, CLASSES, 0, 0) * sizeof(struct cell));
    *tallies = shape;
    return tallies;
}

/* An input, and the gradient with respect to it, at each of a run of places. */
struct gradients {
    struct channels values, derivatives;
};

/* Raw inputs are not on a common scale, so they are taken after a leading norm. */
static int read_gradients(struct engine *engine, const struct tower_state *state,
                          struct gradients *read)
{
    size_t tensor = state->tower->layers[0].kind == LAYER_NORM, inputs = state->tower->inputs;
    read->values = engine_read(engine, state, state->values[tensor], inputs);
    read->derivatives = engine_read(engine, state, state->derivatives[tensor], inputs);
    return read->values.data && read->derivatives.data ? 0 : -1;
}

/* Offsets past the table's ends go to its outermost bins. */
static void add_cell(struct tallies *tallies, size_t age, size_t input, ptrdiff_t offset,
                     float value, float derivative)
{
    ptrdiff_t origin = (ptrdiff_t)(tallies->side * tallies->bin + tallies->bin / 2);
    size_t bin = MIN((size_t)MAX(origin + offset, 0) / tallies->bin, 2 * tallies->side);
    struct cell *cell = &tallies->cells[cell_index(tallies, age, input, bin)];
    cell->saliency += fabsf(value * derivative);
    cell->gradient += derivative;
}

static ptrdiff_t middle_site(const struct explained_pair *pair, ptrdiff_t bin)
{
    const struct site_bins *bins = &pair->decoder->panel.bins;
    return (bin_first_site(bins, bin) + bin_first_site(bins, bin + 1) - 1) / 2;
}

static void add_pair_inputs(struct tallies *tallies, const struct explained_pair *pair, size_t age,
                            ptrdiff_t target, struct gradients read)
{
    const struct tower_state *state = &pair->engine->pair;
    int baseline = network_baseline(pair->engine->network);
    if (baseline >= 0 && state->tower->layers[0].kind != LAYER_NORM)
        line_of(read.derivatives, (size_t)baseline)[state->tower->margin] += 1;
    for (size_t c = 0; c < state->tower->inputs; c++)
        for (size_t i = 0; i < state->length; i++)
            add_cell(tallies, age, c,
                     middle_site(pair, pair->window.first_bin + (ptrdiff_t)i) - target,
                     line_of(read.values, c)[i], line_of(read.derivatives, c)[i]);
}

/* Rows overlap by their margins, where each passes its share of the gradient on to the next. */
static void add_site_inputs(struct tallies *tallies, const struct explained_pair *pair, size_t age,
                            ptrdiff_t target, struct gradients read)
{
    const struct tower_state *state = &pair->engine->site;
    size_t inputs = state->tower->inputs, outputs = site_row_outputs(pair->engine);
    for (size_t line = 0; line < state->rows * inputs; line++)
        for (size_t i = 0, row = line / inputs; i < state->length; i++) {
            float derivative = line_of(read.derivatives, line)[i];
            if (i >= outputs && row + 1 < state->rows)
                line_of(read.derivatives, line + inputs)[i - outputs] += derivative;
            else
                add_cell(tallies, age, pair->engine->pair.tower->inputs + line % inputs,
                         explain_site(pair, row, i) - target, line_of(read.values, line)[i],
                         derivative);
        }
}

static int add_target(struct tallies *tallies, struct explained_pair *pair, size_t row)
{
    struct engine *engine = pair->engine;
    const struct site_bins *bins = &pair->decoder->panel.bins;
    size_t part = (size_t)pair->decoder->panel.rows.at[row].parts[0], bin = part_bin(bins, part);
    double time = mean_decode(pair->batch->mean[row * pair->batch->count + pair->column]);
    size_t age = time < pair->options->recent ? RECENT : time > pair->options->deep ? DEEP : MIDDLE;
    ptrdiff_t target = middle_site(pair, (ptrdiff_t)bin);
    float one = 1;
    if (explain_load(pair, (struct span){bin, bin + 1}) < 0) return -1;
    explain_run(pair);
    cl_mem seed = engine->pair.derivatives[engine->pair.tower->count];
    size_t line = 1 + bins->part_slots[part] % bins->slots * OUTPUTS;
    queue_clear(engine->queue, seed, (1 + engine->pair.tower->outputs) * engine->pair.pitch);
    queue_write(engine->queue, seed, line * engine->pair.pitch, 1, &one);
    learn_backward(engine, true);
    tallies->targets[age]++;
    struct gradients of_pair = {0}, of_sites = {0};
    int result = read_gradients(engine, &engine->pair, &of_pair);
    if (result == 0 && engine->site.rows) result = read_gradients(engine, &engine->site, &of_sites);
    if (result == 0) add_pair_inputs(tallies, pair, age, target, of_pair);
    if (result == 0 && of_sites.values.data) add_site_inputs(tallies, pair, age, target, of_sites);
    FREE_ALL(of_pair.values.data, of_pair.derivatives.data, of_sites.values.data,
             of_sites.derivatives.data);
    return result;
}

static int add(void *tallies, struct explained_pair *pair)
{
    const uint16_t *means = pair->batch->mean + pair->column;
    size_t youngest = 0, oldest = 0, width = pair->batch->count;
    for (size_t row = 0; row < pair->decoder->panel.rows.count; row++) {
        if (means[row * width] < means[youngest * width]) youngest = row;
        if (means[row * width] > means[oldest * width]) oldest = row;
    }
    return add_target(tallies, pair, youngest) < 0 ? -1 : add_target(tallies, pair, oldest);
}

static void write_input(const struct tallies *tallies, const struct network *network, size_t age,
                        size_t input, struct output *out)
{
    bool of_pair = input < network->pair.inputs;
    double targets = (double)tallies->targets[age];
    for (size_t bin = 0; bin <= 2 * tallies->side; bin++) {
        const struct cell *cell = &tallies->cells[cell_index(tallies, age, input, bin)];
        output_text(out, CLASS_NAMES[age]);
        output_text(out, of_pair ? "pair" : "site");
        output_text(out, of_pair ? pair_channel_name(&network->inputs, input)
                                 : site_channel_name(input - network->pair.inputs));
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
