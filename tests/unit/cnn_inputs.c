/* The networks' inputs. */
#include <stdlib.h>

#include "support/synthetic.h"
#include "support/unit.h"
#include "tmrca/cnn/channels.h"

enum { SITES = 1300, OVERHANG = 40, PITCH = SITES + 2 * OVERHANG };
static const struct window WHOLE = {-OVERHANG, PITCH};

struct sample_context {
    struct header header;
    struct chunk chunk;
    struct panel panel;
    uint16_t means[SITES];
    uint8_t shapes[SITES];
};

static void open_context(struct sample_context *sample, const char *set, uint32_t samples,
                         double missing)
{
    struct random random = {samples};
    *sample = (struct sample_context){.header = synthetic_header(samples)};
    sample->chunk = synthetic_chunk(&sample->header, SITES, missing, &random);
    panel_build(&sample->panel, input_set_find(set), &sample->header, &sample->chunk);
    for (size_t s = 0; s < SITES; s++) sample->means[s] = (uint16_t)(30000 + s);
}

static void close_context(struct sample_context *sample)
{
    panel_free(&sample->panel);
    chunk_free(&sample->chunk);
    header_free(&sample->header);
}

/* The caller frees the data. They start as NaNs, so that a cell left unwritten shows. */
static struct sheet pair_lines(struct sample_context *sample, struct pair pair,
                               struct window window)
{
    size_t size = sample->panel.set->pair_channels * PITCH * sizeof(float);
    struct sheet lines = {memset(xaligned(size, 1), 0xFF, size), PITCH};
    inputs_of_pair(&sample->panel, &(struct track){pair, sample->means, sample->shapes}, window,
                   lines);
    return lines;
}

static void check_windows(struct sample_context *sample)
{
    struct random random = {5};
    struct sheet whole = pair_lines(sample, (struct pair){0, 1}, WHOLE);
    for (int trial = 0; trial < 20; trial++) {
        size_t start = random_below(&random, PITCH);
        struct window window = {WHOLE.first + (ptrdiff_t)start,
                                1 + random_below(&random, PITCH - start)};
        bool symmetric = sample->panel.set->kind != INPUTS_HAPLOTYPES;
        struct sheet part = pair_lines(sample, (struct pair){symmetric, !symmetric}, window);
        for (size_t c = 0; c < sample->panel.set->pair_channels; c++)
            for (size_t i = 0; i < window.count; i++)
                assert_true(line_of(part, c)[i] == line_of(whole, c)[start + i]);
        free(part.data);
    }
    free(whole.data);
}

static void inputs_depend_on_neither_the_window_nor_the_order_of_the_pair(void **state)
{
    static const char *const SETS[] = {"sequence", "array", "published", "haplotypes"};
    static const uint32_t SAMPLES[] = {1, 40, 1100};
    struct sample_context sample;
    (void)state;
    for (size_t set = 0; set < COUNT_OF(SETS); set++)
        for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
            open_context(&sample, SETS[set], SAMPLES[i], i == 1 ? 0.05 : 0);
            check_windows(&sample);
            for (size_t c = 0; c < sample.panel.set->site_channels; c++)
                for (size_t s = 0; s < SITES; s++)
                    assert_true(fabsf(line_of(sample.panel.site_inputs, c)[s]) < 10);
            close_context(&sample);
        }
}

static void published_inputs_follow_their_definitions(void **state)
{
    struct sample_context sample;
    (void)state;
    open_context(&sample, "published", 10, 0);
    const struct chunk *chunk = &sample.chunk;
    const uint64_t *a = chunk_bits(chunk, chunk->carriers, 2);
    const uint64_t *b = chunk_bits(chunk, chunk->carriers, 7);
    struct sheet lines = pair_lines(&sample, (struct pair){2, 7}, (struct window){0, SITES});
    for (size_t s = 1; s < SITES; s++) {
        size_t first = s, end = s;
        while (end < SITES && bit_at(a, end) == bit_at(b, end)) end++;
        while (end > s && first && bit_at(a, first - 1) == bit_at(b, first - 1)) first--;
        int64_t here = chunk->sites[s].position, before = chunk->sites[s - 1].position;
        double expected[PUBLISHED_CHANNELS] = {
            bit_at(a, s) != bit_at(b, s),
            bit_at(a, s) && bit_at(b, s),
            100 * (chunk_morgans(chunk, here) - chunk_morgans(chunk, before)),
            (double)(here - before),
            MIN(chunk->sites[s].count, 20 - chunk->sites[s].count) / 20.0,
            (double)(end - first)};
        for (size_t c = 0; c < PUBLISHED_CHANNELS; c++)
            assert_true(fabs(line_of(lines, c)[s] - expected[c]) <= 1e-6 * expected[c]);
    }
    free(lines.data);
    close_context(&sample);
}

static void site_inputs_are_the_same_on_every_instruction_set(void **state)
{
    struct sample_context sample;
    (void)state;
    open_context(&sample, "sequence", 40, 0);
    size_t size = SITE_CHANNELS * sample.panel.site_inputs.pitch * sizeof(float);
    compare_sites_base(&sample.panel);
    float *base = memcpy(xaligned(size, 1), sample.panel.site_inputs.data, size);
    for (enum isa isa = ISA_BASE; isa <= isa_widest(); isa++) {
        ISA_SELECT(compare_sites, isa)(&sample.panel);
        assert_memory_equal(base, sample.panel.site_inputs.data, size);
    }
    free(base);
    close_context(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_depend_on_neither_the_window_nor_the_order_of_the_pair),
        cmocka_unit_test(published_inputs_follow_their_definitions),
        cmocka_unit_test(site_inputs_are_the_same_on_every_instruction_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
