/* The networks' inputs as the device builds them, against their definitions and the processor's
 * filter. */
#include <stdlib.h>

#include "popgen/history.h"
#include "stream/codes.h"
#include "support/synthetic.h"
#include "support/unit.h"
#include "tmrca/cnn/engine.h"
#include "tmrca/cnn/panel.h"
#include "tmrca/cnn/site_inputs.h"
#include "tmrca/filters.h"
#include "tmrca/gamma/constants.h"

enum { SITES = 1300, OVERHANG = 40, PAIRS = 18 };

struct sample {
    struct header header;
    struct chunk chunk;
    struct network network;
    struct filter filter;
    struct panel panel;
    struct engine engine;
    struct batch batch;
};

static void parse_inputs(struct network *network, const char *inputs)
{
    char *text = xformat("inputs %s\npair conv %d", inputs, strstr(inputs, "parts 2") ? 6 : 3);
    assert_int_equal(network_parse(network, text, "test"), 0);
    free(text);
}

static void build_panel(struct sample *sample)
{
    float *constants = gamma_constants_load(&sample->filter.constants);
    assert_int_equal(
        panel_build(&sample->panel, &sample->network, constants, &sample->header, &sample->chunk),
        0);
    free(constants);
}

static void open_sample(struct sample *sample, const struct kernels *kernels, const char *inputs,
                        uint32_t samples, double missing)
{
    struct random random = {samples};
    struct engine *engine = &sample->engine;
    *sample = (struct sample){.header = synthetic_header(samples)};
    sample->chunk = synthetic_chunk(&sample->header, SITES, missing, &random);
    synthetic_pairs(&sample->batch, &sample->header, PAIRS, &random);
    parse_inputs(&sample->network, inputs);
    assert_int_equal(filter_open(&sample->filter, filter_models[0], &sample->header, NULL), 0);
    build_panel(sample);
    float *parameters = NEW(float, sample->network.total);
    struct engine_size size = {SITES + 2 * OVERHANG, false};
    assert_int_equal(engine_open(engine, kernels, &sample->network, parameters, size), 0);
    free(parameters);
    engine->images = queue_buffer(engine->queue, sample->panel.words);
    engine->posteriors =
        queue_buffer(engine->queue, posteriors_words(&sample->panel.layout, WINDOW_PAIRS));
    queue_write(engine->queue, engine->images, 0, sample->panel.words, sample->panel.image);
}

static void close_sample(struct sample *sample)
{
    engine_close(&sample->engine);
    panel_free(&sample->panel);
    filter_close(&sample->filter);
    batch_free(&sample->batch);
    chunk_free(&sample->chunk);
    header_free(&sample->header);
}

/* Of the batch's pairs, one after another. The caller frees the data. */
static struct channels pair_inputs(struct sample *sample, int first, size_t count)
{
    struct engine *engine = &sample->engine;
    struct window window = {.columns = WINDOW_PAIRS, .first_bin = first};
    window_set_pairs(&window, sample->batch.pairs, PAIRS);
    assert_int_equal(engine_set_windows(engine, &window, 1, PAIRS), 0);
    if (sample->panel.layout.steps) engine_run_filter(engine, &sample->panel.layout);
    engine_load_pairs(engine, count);
    struct channels read =
        engine_read(engine, &engine->pair, engine->pair.values[0], engine->pair.tower->inputs);
    assert_non_null(read.data);
    return read;
}

static void check_windows(struct sample *sample)
{
    struct random random = {5};
    size_t length = sample->panel.bins.count + 2 * OVERHANG;
    struct channels whole = pair_inputs(sample, -OVERHANG, length);
    for (size_t i = 0; sample->network.inputs.kind != INPUTS_HAPLOTYPES && i < PAIRS; i++)
        sample->batch.pairs[i] = (struct pair){sample->batch.pairs[i].b, sample->batch.pairs[i].a};
    for (int trial = 0; trial < 6; trial++) {
        size_t start = random_below(&random, length),
               count = 1 + random_below(&random, length - start);
        struct channels part = pair_inputs(sample, (int)start - OVERHANG, count);
        for (size_t line = 0; line < PAIRS * sample->network.pair.inputs; line++) {
            assert_memory_equal(line_of(part, line), line_of(whole, line) + start,
                                count * sizeof(float));
            assert_true(line_of(whole, line)[0] == 0 && line_of(whole, line)[length - 1] == 0);
        }
        free(part.data);
    }
    free(whole.data);
}

static struct channels site_inputs(const struct panel *panel)
{
    return (struct channels){(float *)(panel->image + panel->layout.site_inputs),
                             (size_t)panel->layout.site_pitch};
}

static void inputs_depend_on_neither_the_window_nor_the_order_of_the_pair(void **state)
{
    static const char *const SETS[] = {"sequence", "sequence edition 2 reach 20 parts 2",
                                       "array edition 2", "published", "haplotypes"};
    static const uint32_t SAMPLES[] = {1, 40, 1100};
    struct sample sample;
    for (size_t set = 0; set < COUNT_OF(SETS); set++)
        for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
            open_sample(&sample, *state, SETS[set], SAMPLES[i], i == 1 ? 0.05 : 0);
            check_windows(&sample);
            for (size_t c = 0; c < sample.network.site.inputs; c++)
                for (size_t s = 0; s < SITES; s++)
                    assert_true(fabsf(line_of(site_inputs(&sample.panel), c)[s]) < 10);
            close_sample(&sample);
        }
}

static int copies(const struct sample *sample, size_t pair, size_t s)
{
    const struct chunk *chunk = &sample->chunk;
    return bit_at(chunk_bits(chunk, chunk->carriers, sample->batch.pairs[pair].a), s) +
           bit_at(chunk_bits(chunk, chunk->carriers, sample->batch.pairs[pair].b), s);
}

/* The sites, with `sites`, that lie between the pair's nearest differences outside them. */
static struct span run_around(const struct sample *sample, size_t pair, struct span sites)
{
    while (sites.first && copies(sample, pair, sites.first - 1) != 1) sites.first--;
    while (sites.end < SITES && copies(sample, pair, sites.end) != 1) sites.end++;
    return sites;
}

static void published_inputs_follow_their_definitions(void **state)
{
    enum { PAIR = PAIRS - 1 };
    struct sample sample;
    open_sample(&sample, *state, "published", 10, 0);
    const struct chunk *chunk = &sample.chunk;
    struct channels lines = pair_inputs(&sample, 0, SITES);
    for (size_t s = 1; s < SITES; s++) {
        struct span run = run_around(&sample, PAIR, (struct span){s, s + 1});
        int64_t here = chunk->sites[s].position, before = chunk->sites[s - 1].position;
        double expected[PUBLISHED_CHANNELS] = {
            copies(&sample, PAIR, s) == 1,
            copies(&sample, PAIR, s) == 2,
            100 * (chunk_morgans(chunk, here) - chunk_morgans(chunk, before)),
            (double)(here - before),
            MIN(chunk->sites[s].count, 20 - chunk->sites[s].count) / 20.0,
            copies(&sample, PAIR, s) == 1 ? 0 : (double)(run.end - run.first)};
        for (size_t c = 0; c < PUBLISHED_CHANNELS; c++)
            assert_true(fabs(line_of(lines, PAIR * (size_t)PUBLISHED_CHANNELS + c)[s] -
                             expected[c]) <= 1e-6 * expected[c]);
    }
    free(lines.data);
    close_sample(&sample);
}

static void expect_bin(const struct sample *sample, size_t pair, struct span bin, double *expected)
{
    const struct site *sites = sample->chunk.sites;
    struct span run = run_around(sample, pair, bin);
    double fewest = header_haplotypes(&sample->header), all = fewest;
    for (size_t s = bin.first; s < bin.end; s++) expected[copies(sample, pair, s)]++;
    expected[PAIR_NEITHER] /= (double)(bin.end - bin.first);
    for (size_t s = run.first; s < run.end; s++)
        if (copies(sample, pair, s) == 2) fewest = fmin(fewest, sites[s].count);
    if (expected[PAIR_XOR] == 0) expected[PAIR_RAREST_SHARED] = log2((fewest + 1) / (all + 1)) / 4;
    int64_t bases[] = {sites[bin.first].position - sites[run.first - (run.first > 0)].position,
                       sites[MIN(run.end, SITES - 1)].position - sites[bin.end - 1].position};
    for (size_t side = 0; side < 2; side++) {
        double scaled = population_scaled(sample->header.ne, (double)bases[side]);
        expected[PAIR_THETA_LEFT + side] = log2(scaled * sample->header.mu + 0.03) / 4;
        expected[PAIR_RHO_LEFT + side] = log2(scaled * 1e-8 + 0.03) / 4;
    }
}

static void inputs_by_step_follow_their_definitions(void **state)
{
    struct sample sample;
    open_sample(&sample, *state, "sequence parts 2", 10, 0);
    const struct site_bins *bins = &sample.panel.bins;
    struct channels lines = pair_inputs(&sample, 0, bins->count);
    assert_in_range(bins->count, SITES / 20, SITES / 2);
    for (size_t pair = 0; pair < PAIRS; pair++)
        for (size_t b = 0; b < bins->count; b++) {
            double expected[PAIR_LINKS] = {0};
            expect_bin(&sample, pair, (struct span){bins->sites[b], bins->sites[b + 1]}, expected);
            for (size_t c = 0; c < PAIR_LINKS; c++)
                if (c != PAIR_FILTER_MEAN && c != PAIR_FILTER_SHAPE)
                    assert_float_equal(line_of(lines, pair * PAIR_LINKS + c)[b], expected[c],
                                       0.0025F);
        }
    free(lines.data);
    close_sample(&sample);
}

/* To a step of the codes, since a device may round otherwise. */
static void the_filter_is_the_processors(void **state)
{
    struct sample sample;
    for (int missing = 0; missing < 2; missing++) {
        open_sample(&sample, *state, "sequence", 10, 0.1 * missing);
        struct channels lines = pair_inputs(&sample, 0, SITES);
        filter_begin_chunk(&sample.filter, &sample.chunk);
        filter_posteriors(&sample.filter, &sample.batch);
        for (size_t pair = 0; pair < PAIRS; pair++)
            for (size_t s = 0, line = pair * sample.network.pair.inputs; s < SITES; s++) {
                size_t cell = sample.filter.rows[s] * (size_t)PAIRS + pair;
                assert_float_equal(
                    line_of(lines, line + PAIR_FILTER_MEAN)[s],
                    log(mean_decode(sample.batch.mean[cell]) / (2 * sample.header.ne)), 0.006F);
                assert_float_equal(line_of(lines, line + PAIR_FILTER_SHAPE)[s],
                                   log2(shape_decode(sample.batch.shape[cell]) / 4), 0.07F);
            }
        free(lines.data);
        close_sample(&sample);
    }
}

static void site_inputs_are_the_same_on_every_instruction_set(void **state)
{
    struct sample sample;
    float *base = NULL;
    open_sample(&sample, *state, "sequence edition 2", 40, 0);
    struct channels lines = site_inputs(&sample.panel);
    size_t size = SITE_CHANNELS * lines.pitch * sizeof(float);
    for (enum isa isa = ISA_BASE; isa <= isa_widest(); isa++) {
        setenv("COALPIPE_ISA", isa_name(isa), 1);
        build_panel(&sample);
        assert_int_equal(isa_chosen(), isa);
        if (!base) base = memcpy(xaligned(size, 1), lines.data, size);
        for (size_t c = 0; c < SITE_CHANNELS; c++)
            assert_memory_equal(base + c * lines.pitch, line_of(lines, c), SITES * sizeof(float));
    }
    free(base);
    close_sample(&sample);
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
        cmocka_unit_test(inputs_depend_on_neither_the_window_nor_the_order_of_the_pair),
        cmocka_unit_test(published_inputs_follow_their_definitions),
        cmocka_unit_test(inputs_by_step_follow_their_definitions),
        cmocka_unit_test(the_filter_is_the_processors),
        cmocka_unit_test(site_inputs_are_the_same_on_every_instruction_set),
    };
    return cmocka_run_group_tests(tests, open_kernels, close_kernels);
}
