/* The kernels against a plain double-precision network, and their gradients against its finite
 * differences. */
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "support/synthetic.h"
#include "support/unit.h"
#include "tmrca/cnn/learn.h"
#include "tmrca/cnn/panel.h"
#include "tmrca/gamma/constants.h"

enum { WINDOWS = 2, PAIRS = 2, ROWS = WINDOWS * PAIRS, SITES = 400 };
enum { LABEL_TIME, LABEL_BREAK, LABEL_WEIGHT, LABEL_LINES };

static const char TWO_TOWERS[] = "inputs sequence\nloss gamma\n"
                                 "site conv 5\nsite conv 5 width 3 dilation 2 relu residual\n"
                                 "site conv 54 relu\n"
                                 "pair conv 9\npair pick\n"
                                 "pair conv 9 width 3 dilation 7 relu residual\npair pick\n"
                                 "pair conv 3 width 3 relu\n";
static const char BY_STEP[] = "inputs sequence edition 2 reach 12 parts 2\nloss gamma\n"
                              "site conv 5\nsite conv 27 width 3 relu\n"
                              "pair conv 9 width 3\npair pick\npair conv 6 width 3 relu\n";
static const char LIKE_THE_PAPER[] = "inputs published\nloss paper\npair norm\n"
                                     "pair conv 4 width 25 dilation 2\npair norm\n"
                                     "pair conv 17 width 3 relu\npair norm\npair conv 3 relu\n";

struct tensor {
    size_t rows, channels, sites;
    double *at;
};

struct problem {
    struct network network;
    size_t outputs;
    double *parameters, weight, broken;
    struct tensor site, pair, labels; /* the inputs are random, and only picks read the chunk */
    struct tensor drawn_pair;
    struct header header;
    struct chunk chunk;
    struct panel panel;
    struct window windows[WINDOWS];
    uint32_t *packed_labels;
    struct engine engine;
};

static struct tensor new_tensor(size_t rows, size_t channels, size_t sites)
{
    return (struct tensor){rows, channels, sites, NEW(double, rows *channels *sites)};
}

static double *cell(const struct tensor *tensor, size_t row, size_t channel, size_t site)
{
    return &tensor->at[(row * tensor->channels + channel) * tensor->sites + site];
}

static double convolved(const struct layer *layer, const double *parameters, const struct tensor *x,
                        size_t row, size_t o, size_t s)
{
    size_t taps = layer->inputs * layer->width;
    double sum = parameters[layer->first + layer->outputs * taps + o];
    for (size_t i = 0; i < layer->inputs; i++)
        for (size_t k = 0; k < layer->width; k++) {
            double in = *cell(x, row, i, s + k * layer->dilation);
            sum += parameters[layer->first + o * taps + i * layer->width + k] *
                   (layer->relu && in < 0 ? 0 : in);
        }
    return sum + (layer->residual ? *cell(x, row, o, s + layer->width / 2 * layer->dilation) : 0);
}

static void moments_of(const struct tensor *x, size_t channel, double *mean, double *variance)
{
    double sum = 0, squares = 0, count = (double)(x->rows * x->sites);
    for (size_t row = 0; row < x->rows; row++)
        for (size_t s = 0; s < x->sites; s++) {
            sum += *cell(x, row, channel, s);
            squares += *cell(x, row, channel, s) * *cell(x, row, channel, s);
        }
    *mean = sum / count;
    *variance = squares / count - *mean * *mean;
}

static double gate(const struct problem *problem, size_t row, size_t g, size_t site, double size)
{
    const struct chunk *chunk = &problem->chunk;
    const struct window *window = &problem->windows[row / PAIRS];
    uint32_t haplotypes[] = {(uint32_t)window->a[row % PAIRS], (uint32_t)window->b[row % PAIRS]};
    size_t copies = 0;
    for (size_t i = 0; i < 2; i++) {
        if (bit_at(chunk_bits(chunk, chunk->missing, haplotypes[i]), site)) return 0;
        copies += bit_at(chunk_bits(chunk, chunk->carriers, haplotypes[i]), site);
    }
    return (copies == g) / (g ? 1 : size);
}

/* A change to one of the first inputs is spread over the gates of the bin's sites. */
static double picked(const struct problem *problem, const struct layer *layer,
                     const struct tensor *embeddings, size_t row, size_t c, size_t i)
{
    const struct window *window = &problem->windows[row / PAIRS];
    const struct site_bins *bins = &problem->panel.bins;
    size_t at = i + layer->margin, bin = (size_t)window->first_bin + at;
    double sum = 0;
    if (!embeddings || !embeddings->sites || bin >= bins->count) return 0;
    for (size_t s = bins->sites[bin], size = bin_size(bins, bin); s < bins->sites[bin + 1]; s++)
        for (size_t g = 0, number = s - (size_t)window->first_site; g < GATES; g++) {
            double change =
                *cell(&problem->pair, row, g, at) - *cell(&problem->drawn_pair, row, g, at);
            sum += (gate(problem, row, g, s, (double)size) + change / (double)size) *
                   *cell(embeddings, (size_t)window->site_row + number / embeddings->sites,
                         layer->first + GATES * c + g, number % embeddings->sites);
        }
    return sum;
}

static struct tensor apply(const struct problem *problem, const struct layer *layer,
                           const struct tensor *x, const struct tensor *embeddings)
{
    const double *own = problem->parameters + layer->first;
    struct tensor y =
        new_tensor(x->rows, layer->outputs, x->sites - (layer->width - 1) * layer->dilation);
    for (size_t c = 0; c < y.channels; c++) {
        double mean = 0, variance = 0;
        if (layer->kind == LAYER_NORM) moments_of(x, c, &mean, &variance);
        for (size_t row = 0; row < y.rows; row++)
            for (size_t s = 0; s < y.sites; s++) {
                double *to = cell(&y, row, c, s);
                if (layer->kind == LAYER_CONV)
                    *to = convolved(layer, problem->parameters, x, row, c, s);
                else if (layer->kind == LAYER_PICK)
                    *to = *cell(x, row, c, s) + picked(problem, layer, embeddings, row, c, s);
                else
                    *to = (*cell(x, row, c, s) - mean) / sqrt(variance + 1e-5) * own[c] +
                          own[y.channels + c];
            }
    }
    return y;
}

static struct tensor run_tower(const struct problem *problem, const struct tower *tower,
                               struct tensor input, const struct tensor *embeddings)
{
    struct tensor x = {0};
    for (size_t i = 0; i < tower->count; i++) {
        struct tensor y = apply(problem, &tower->layers[i], i ? &x : &input, embeddings);
        free(x.at);
        x = y;
    }
    return x;
}

static double site_loss(const struct problem *problem, const struct tensor *y, size_t row, size_t s)
{
    const struct network *network = &problem->network;
    double time = *cell(&problem->labels, row, LABEL_TIME, s), first = *cell(y, row, 0, s);
    double broken = *cell(&problem->labels, row, LABEL_BREAK, s), second = *cell(y, row, 1, s);
    double logit = *cell(y, row, 2, s) - (network->loss == LOSS_PAPER ? second : 0);
    double surprise = log1p(exp(broken == 1 ? -logit : logit));
    if (network->loss == LOSS_PAPER) {
        double s1 = problem->parameters[network->weights];
        double s2 = problem->parameters[network->weights + 1];
        double error = fabs(first - time), share = problem->broken / problem->weight;
        return exp(-s1) / 2 * (error < 1 ? error * error / 2 : error - 0.5) +
               exp(-s2) * (broken == 1 ? 1 - share : share) * surprise + (s1 + s2) / 2;
    }
    size_t baseline = (size_t)network_baseline(network);
    double error = time - first -
                   *cell(&problem->pair, row / bin_slots(&network->inputs), baseline,
                         s + network->pair.margin);
    double shape = exp(2 + second / sqrt(1 + second * second / 9));
    double ratio = error < 4 ? exp(error) : exp(4) * (error - 3);
    return shape * (ratio - error - log(shape)) + lgamma(shape) + surprise;
}

static double reference_loss(const struct problem *problem)
{
    struct tensor embeddings = run_tower(problem, &problem->network.site, problem->site, NULL);
    struct tensor y = run_tower(problem, &problem->network.pair, problem->pair, &embeddings);
    double sum = 0;
    y.rows *= y.channels / OUTPUTS;
    y.channels = OUTPUTS;
    for (size_t row = 0; row < y.rows; row++)
        for (size_t s = 0; s < y.sites; s++)
            sum += *cell(&problem->labels, row, LABEL_WEIGHT, s) * site_loss(problem, &y, row, s);
    free(embeddings.at);
    free(y.at);
    return sum / problem->weight;
}

static struct tensor draw_inputs(struct engine *engine, const struct tower_state *state,
                                 uint64_t seed)
{
    struct random random = {seed};
    struct tensor tensor = new_tensor(state->rows, state->tower->inputs, state->length);
    float *lines = NEW(float, tensor.rows *tensor.channels * state->pitch);
    for (size_t line = 0; line < tensor.rows * tensor.channels; line++)
        for (size_t s = 0; s < tensor.sites; s++)
            tensor.at[line * tensor.sites + s] = lines[line * state->pitch + s] =
                (float)(0.2 + 0.5 * random_normal(&random));
    engine_write(engine, state, state->values[0], tensor.channels, lines);
    free(lines);
    return tensor;
}

static void draw_labels(struct problem *problem, struct random *random)
{
    size_t rows = output_rows(&problem->engine), pitch = problem->engine.pair.pitch;
    problem->labels = new_tensor(rows, LABEL_LINES, problem->outputs);
    problem->packed_labels = NEW(uint32_t, rows * pitch);
    for (size_t row = 0; row < rows; row++)
        for (size_t s = 0; s < problem->outputs; s++) {
            struct label drawn = {.log2_time = (float)random_normal(random)};
            drawn.weight = s % 5 == 4 ? 0 : (float)random_uniform(random);
            drawn.broken = random_uniform(random) < 0.2;
            struct label label =
                label_unpack(problem->packed_labels[row * pitch + s] = label_pack(drawn));
            assert_float_equal(label.log2_time, drawn.log2_time, 0.51F / LABEL_PER_OCTAVE);
            *cell(&problem->labels, row, LABEL_TIME, s) = label.log2_time * M_LN2;
            *cell(&problem->labels, row, LABEL_BREAK, s) = label.broken;
            *cell(&problem->labels, row, LABEL_WEIGHT, s) = label.weight;
            problem->weight += label.weight;
            problem->broken += label.weight * (double)label.broken;
        }
}

/* The first window hangs over the chunk's start. */
static void place_windows(struct problem *problem, struct random *random)
{
    struct engine *engine = &problem->engine;
    struct panel *panel = &problem->panel;
    struct bytes stored = {0};
    struct batch batch;
    problem->header = synthetic_header(5);
    problem->chunk = synthetic_chunk(&problem->header, SITES, 0.1, random);
    gamma_constants_shipped(&stored);
    float *filter = gamma_constants_load(&stored);
    assert_int_equal(
        panel_build(panel, &problem->network, filter, &problem->header, &problem->chunk), 0);
    FREE_ALL(stored.data, filter);
    engine->images = queue_buffer(engine->queue, panel->words);
    engine->posteriors =
        queue_buffer(engine->queue, posteriors_words(&panel->layout, WINDOW_PAIRS));
    queue_write(engine->queue, engine->images, 0, panel->words, panel->image);
    for (size_t w = 0; w < WINDOWS; w++) {
        problem->windows[w] = panel_window(panel, &problem->network, 31 * w, problem->outputs);
        synthetic_pairs(&batch, &problem->header, PAIRS, random);
        window_set_pairs(&problem->windows[w], batch.pairs, PAIRS);
    }
    assert_int_equal(engine_set_windows(engine, problem->windows, WINDOWS, PAIRS), 0);
    engine_load_sites(engine);
    engine_load_pairs(engine, problem->outputs);
}

static void open_problem(struct problem *problem, const struct kernels *kernels, const char *text,
                         size_t outputs)
{
    struct random random = {outputs};
    struct network *network = &problem->network;
    struct engine *engine = &problem->engine;
    *problem = (struct problem){.outputs = outputs};
    assert_int_equal(network_parse(network, text, "test"), 0);
    float *parameters = NEW(float, network->total);
    problem->parameters = NEW(double, network->total);
    network_initialise(network, 1, parameters);
    for (size_t i = 0; i < network->trained; i++)
        problem->parameters[i] = parameters[i] += (float)(0.05 * random_normal(&random));
    struct engine_size size = {outputs, true};
    assert_int_equal(engine_open(engine, kernels, network, parameters, size), 0);
    free(parameters);
    engine->batch_statistics = true;
    place_windows(problem, &random);
    problem->site = draw_inputs(engine, &engine->site, 1);
    problem->pair = draw_inputs(engine, &engine->pair, 2);
    problem->drawn_pair = draw_inputs(engine, &engine->pair, 2);
    draw_labels(problem, &random);
}

static void close_problem(struct problem *problem)
{
    engine_close(&problem->engine);
    panel_free(&problem->panel);
    chunk_free(&problem->chunk);
    header_free(&problem->header);
    FREE_ALL(problem->parameters, problem->site.at, problem->pair.at, problem->drawn_pair.at,
             problem->labels.at, problem->packed_labels);
}

static double run_both_ways(struct problem *problem)
{
    float loss;
    engine_run_sites(&problem->engine);
    engine_run_pairs(&problem->engine);
    learn_loss(&problem->engine, problem->packed_labels, problem->weight, problem->broken);
    learn_backward(&problem->engine, true);
    assert_int_equal(learn_last_loss(&problem->engine, &loss), 0);
    return loss;
}

static void check_derivative(struct problem *problem, double *value, double derivative)
{
    double kept = *value, step = 1e-7;
    *value = kept + step;
    double above = reference_loss(problem);
    *value = kept - step;
    double expected = (above - reference_loss(problem)) / (2 * step);
    *value = kept;
    assert_float_equal(derivative, expected, (float)(2e-5 + 1e-3 * fabs(expected)));
}

static void check_parameters(struct problem *problem, const struct tower *tower,
                             const float *gradient, struct random *random)
{
    for (const struct layer *layer = tower->layers; layer < tower->layers + tower->count; layer++) {
        size_t count = layer_parameters(layer);
        for (size_t draw = 0; count && draw < 4; draw++) {
            size_t i = layer->first + (draw ? random_below(random, count) : count - 1);
            check_derivative(problem, &problem->parameters[i], gradient[i]);
        }
    }
}

/* The first channels are the gates; the filter's mean reaches the loss by another way too. */
static void check_inputs(struct problem *problem, const struct tower_state *state,
                         struct tensor *input)
{
    if (!state->tower->count) return;
    struct channels read =
        engine_read(&problem->engine, state, state->derivatives[0], input->channels);
    assert_non_null(read.data);
    for (size_t c = 0; c < GATES; c++) {
        size_t row = c * (input->rows - 1) / 2, s = (c + 1) % GATES * (input->sites - 1) / 2;
        check_derivative(problem, cell(input, row, c, s),
                         line_of(read, row * input->channels + c)[s]);
    }
    free(read.data);
}

static void check_gradients(const struct kernels *kernels, const char *text, size_t outputs)
{
    struct problem problem;
    struct random random = {7};
    open_problem(&problem, kernels, text, outputs);
    const struct network *network = &problem.network;
    struct engine *engine = &problem.engine;
    run_both_ways(&problem); /* a second pass must not see what the first left behind */
    assert_float_equal(run_both_ways(&problem), reference_loss(&problem), 1e-3);
    float *gradient = NEW(float, network->trained);
    assert_int_equal(queue_read(engine->queue, engine->gradient, 0, network->trained, gradient), 0);
    check_parameters(&problem, &network->site, gradient, &random);
    check_parameters(&problem, &network->pair, gradient, &random);
    for (size_t i = network->weights; i < network->trained; i++)
        check_derivative(&problem, &problem.parameters[i], gradient[i]);
    check_inputs(&problem, &engine->site, &problem.site);
    check_inputs(&problem, &engine->pair, &problem.pair);
    free(gradient);
    close_problem(&problem);
}

static void gradients_of_two_towers(void **state)
{
    check_gradients(*state, TWO_TOWERS, 1);
    check_gradients(*state, TWO_TOWERS, 283);
}

static void gradients_of_bins_with_several_sites(void **state)
{
    check_gradients(*state, BY_STEP, 37);
}

static void gradients_with_norms_and_the_papers_loss(void **state)
{
    check_gradients(*state, LIKE_THE_PAPER, 53);
}

static void adam_follows_its_formula(void **state)
{
    struct problem problem;
    open_problem(&problem, *state, TWO_TOWERS, 20);
    struct engine *engine = &problem.engine;
    size_t count = problem.network.trained;
    float *read = NEW(float, count);
    double *first = NEW(double, count), *second = NEW(double, count), rate = 1e-3, clip = 0.5;
    for (int step = 1; step <= 3; step++) {
        double length = 0;
        assert_float_equal(run_both_ways(&problem), reference_loss(&problem), 1e-3);
        assert_int_equal(queue_read(engine->queue, engine->gradient, 0, count, read), 0);
        for (size_t i = 0; i < count; i++) length = hypot(length, read[i]);
        assert_true(length > clip);
        for (size_t i = 0; i < count; i++) {
            double derivative = read[i] * clip / length;
            first[i] = 0.9 * first[i] + 0.1 * derivative;
            second[i] = 0.999 * second[i] + 0.001 * derivative * derivative;
            problem.parameters[i] -= rate * first[i] / (1 - pow(0.9, step)) /
                                     (sqrt(second[i] / (1 - pow(0.999, step))) + 1e-8);
        }
        learn_step(engine, step, rate, clip);
    }
    assert_int_equal(queue_read(engine->queue, engine->parameters, 0, count, read), 0);
    for (size_t i = 0; i < count; i++) assert_float_equal(read[i], problem.parameters[i], 1e-6);
    free(read);
    free(first);
    free(second);
    close_problem(&problem);
}

/* The step's rows or columns, whichever are fewer, are near orthogonal, and it goes downhill. */
static void check_muon_step(const struct layer *layer, const float *moved, const double *before,
                            const float *gradient, double rate)
{
    size_t taps = layer->inputs * layer->width, count = layer->outputs * taps;
    double squares = 0, along = 0, unit = 0.2 * rate * sqrt((double)MAX(taps, layer->outputs));
    for (size_t i = layer->first; i < layer->first + count; i++) {
        double step = (moved[i] - before[i]) / unit;
        squares += step * step;
        along += step * gradient[i];
    }
    double typical_singular_value = sqrt(squares / (double)MIN(taps, layer->outputs));
    assert_true(typical_singular_value > 0.65 && typical_singular_value < 1.2 && along < 0);
}

static void muon_takes_orthogonal_steps(void **state)
{
    struct problem problem;
    open_problem(&problem, *state, TWO_TOWERS, 20);
    struct engine *engine = &problem.engine;
    const struct network *network = &problem.network;
    size_t count = network->trained;
    float *gradient = NEW(float, count), *moved = NEW(float, count);
    learn_use_muon(engine);
    run_both_ways(&problem);
    learn_step(engine, 1, 0.01, 1);
    assert_int_equal(queue_read(engine->queue, engine->gradient, 0, count, gradient), 0);
    assert_int_equal(queue_read(engine->queue, engine->parameters, 0, count, moved), 0);
    for (size_t i = 0; i < 3; i++)
        check_muon_step(&network->site.layers[i], moved, problem.parameters, gradient, 0.01);
    check_muon_step(&network->pair.layers[2], moved, problem.parameters, gradient, 0.01);
    free(gradient);
    free(moved);
    close_problem(&problem);
}

static int open_kernels(void **state)
{
    return kernels_open(*state = NEW(struct kernels, 1), NULL, 1);
}

static int close_kernels(void **state)
{
    kernels_close(*state);
    free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_of_two_towers),
        cmocka_unit_test(gradients_of_bins_with_several_sites),
        cmocka_unit_test(gradients_with_norms_and_the_papers_loss),
        cmocka_unit_test(adam_follows_its_formula),
        cmocka_unit_test(muon_takes_orthogonal_steps),
    };
    return cmocka_run_group_tests(tests, open_kernels, close_kernels);
}
