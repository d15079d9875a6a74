/* The default filter's kernels against a plain filter in double precision, and against each other.
 */
#include <stdlib.h>
#include <string.h>

#include "stream/codes.h"
#include "support/synthetic.h"
#include "support/unit.h"
#include "tmrca/filter/sample_ages.h"
#include "tmrca/filters.h"
#include "tmrca/gamma/constants.h"
#include "tmrca/gamma/prepared.h"

enum { SAMPLES = 20, SITES = 2200, FLANK = 200 };

struct fixture {
    struct header header;
    struct chunk chunk;
    struct bytes constants;
    float *loaded;
    struct gamma_chunk prepared;
    struct batch batch;
    uint32_t rows[SITES];
};

/* A chunk with flanks, a hole in its mask and, if calls are `missing`, a gap in one sample. */
static void set_up(struct fixture *f, uint32_t samples, double missing, uint32_t pairs)
{
    struct random random = {7};
    struct header header = synthetic_header(samples), few = synthetic_header(SAMPLES);
    *f = (struct fixture){.header = header,
                          .chunk = synthetic_chunk(&header, SITES, missing, &random)};
    struct chunk *chunk = &f->chunk;
    chunk->point_count = SITES - 2 * FLANK;
    for (uint32_t p = 0; p < chunk->point_count; p++) chunk->points[p] = chunk->points[p + FLANK];
    for (uint32_t s = SITES - FLANK / 2; s < SITES; s++) chunk->sites[s].position += 50000;
    chunk->callable[0].end += 30000;
    if (missing > 0) {
        chunk->sample_gaps = NEW(struct sample_gap, chunk->sample_gap_count = 1);
        chunk->sample_gaps[0] = (struct sample_gap){3, {100000, 120000}};
    }
    gamma_model.default_constants(&f->constants);
    f->prepared = gamma_chunk_new(f->loaded = gamma_constants_load(&f->constants), &f->header,
                                  chunk, f->rows, isa_widest());
    synthetic_pairs(&f->batch, &few, pairs, &random);
    header_free(&few);
}

static void tear_down(struct fixture *f)
{
    batch_free(&f->batch);
    gamma_chunk_free(&f->prepared);
    FREE_ALL(f->constants.data, f->loaded);
    chunk_free(&f->chunk);
    header_free(&f->header);
}

static void run_kernels(const struct gamma_chunk *prepared, enum isa isa, bool densities,
                        struct batch *batch)
{
    const struct gamma_kernels *kernels = ISA_SELECT(gamma_kernels, isa);
    RESERVE(batch->checkpoints.data, batch->checkpoints.capacity,
            sizeof(float) * BELIEF_FLOATS * gamma_blocks(prepared) * batch->count);
    batch_reserve(batch, prepared->steps.rows);
    if (!densities) kernels->forward(prepared, batch);
    (densities ? kernels->densities : kernels->backward)(prepared, batch);
}

struct plain_step {
    double shape, rate, shock;
    double alpha[DIRECTIONS], beta[DIRECTIONS]; /* on entering */
};

static bool either_has(const uint64_t *plane, size_t stride, struct pair pair, size_t bit)
{
    return plane && (bit_at(plane + pair.a * stride, bit) || bit_at(plane + pair.b * stride, bit));
}

static struct plain_step plain_evidence(const struct gamma_chunk *prepared, struct pair pair,
                                        size_t k)
{
    const struct chunk *chunk = prepared->chunk;
    const struct probes *probes = &prepared->probes;
    double seen = probes->hidden ? 0 : 1;
    for (size_t i = 0; probes->hidden && i < PROBES; i++)
        if (!either_has(probes->hidden, probes->words, pair, PROBES * k + i))
            seen += probes->shares[k][i];
    struct plain_step step = {.rate = seen * prepared->at_steps[k].exposure};
    for (uint32_t s = prepared->steps.at[k].first_site; s < prepared->steps.at[k + 1].first_site;
         s++) {
        if (either_has(chunk->missing, chunk_words(chunk), pair, s)) continue;
        int copies = bit_at(chunk_bits(chunk, chunk->carriers, pair.a), s) +
                     bit_at(chunk_bits(chunk, chunk->carriers, pair.b), s);
        const float *adds = prepared->at_sites[s].adds;
        if (copies == 1) step.shape += adds[ADD_SHAPE], step.shock += adds[ADD_SHOCK];
        if (copies == 2) step.rate += adds[ADD_RATE];
    }
    return step;
}

static void plain_pass(const struct gamma_chunk *prepared, enum direction d,
                       struct plain_step *steps)
{
    double alpha = 0, beta = 0;
    for (size_t n = 0; n < prepared->steps.count; n++) {
        size_t k = d == FORWARD ? n : prepared->steps.count - 1 - n;
        const float *jump = prepared->at_steps[k].jump[d];
        if (n == 0) alpha = jump[REST_SHAPE], beta = jump[REST_RATE];
        double odds = jump[JUMP_FLAT] + jump[JUMP_BY_MEAN] * alpha / beta +
                      jump[JUMP_BY_SHOCK] * steps[k].shock * beta;
        steps[k].alpha[d] = (alpha + odds * jump[REST_SHAPE]) / (1 + odds);
        steps[k].beta[d] = (beta + odds * jump[REST_RATE]) / (1 + odds);
        alpha = steps[k].alpha[d] + steps[k].shape;
        beta = steps[k].beta[d] + steps[k].rate;
    }
}

/* Linear between powers of two. */
static double plain_log2(double x)
{
    int exponent;
    double fraction = frexp(x, &exponent);
    return exponent + 2 * fraction - 2;
}

/* The logarithms of the mean, in generations, and of the shape. */
static void plain_combine(const struct gamma_chunk *prepared, size_t k,
                          const struct plain_step *step, double out[2])
{
    const float *bias = prepared->at_steps[k].bias, *weight = prepared->constants;
    double alpha = plain_log2(step->alpha[0] + step->alpha[1] + step->shape);
    double beta = plain_log2(step->beta[0] + step->beta[1] + step->rate);
    double left = plain_log2(step->alpha[0]) - plain_log2(step->beta[0]);
    double right = plain_log2(step->alpha[1]) - plain_log2(step->beta[1]);
    double inputs[HEAD_INPUTS] = {alpha - beta, alpha - 2, fmax(left, right), fmin(left, right)};
    out[0] = prepared->log_unit + bias[HEAD_MEAN] + *weight++ * inputs[0];
    out[1] = bias[HEAD_SHAPE] + *weight++ * inputs[1];
    for (int u = 0; u < HEAD_UNITS; u++) {
        double sum = bias[u];
        for (int i = 0; i < HEAD_INPUTS; i++) sum += *weight++ * inputs[i];
        for (int i = 0; i < 2; i++) out[i] += *weight++ * fmax(sum, 0);
    }
}

static void expect_plain_filter(const struct fixture *f, uint32_t i, bool densities)
{
    const struct gamma_chunk *prepared = &f->prepared;
    struct plain_step *steps = NEW(struct plain_step, prepared->steps.count);
    for (size_t k = 0; k < prepared->steps.count; k++)
        steps[k] = plain_evidence(prepared, f->batch.pairs[i], k);
    plain_pass(prepared, FORWARD, steps);
    plain_pass(prepared, BACKWARD, steps);
    for (size_t k = 0; k < prepared->steps.count; k++) {
        if (prepared->steps.at[k].row == NO_INDEX) continue;
        const float *jump = prepared->at_steps[k].jump[BACKWARD];
        if (densities) steps[k].alpha[1] = jump[REST_SHAPE], steps[k].beta[1] = jump[REST_RATE];
        double logs[2];
        plain_combine(prepared, k, &steps[k], logs);
        size_t cell = (size_t)prepared->steps.at[k].row * f->batch.count + i;
        /* Half a code for rounding, and a little for single precision. */
        assert_true(fabs(log2(mean_decode(f->batch.mean[cell])) - logs[0]) <
                    0.52 * MEAN_GRAIN / MEAN_PER_OCTAVE);
        assert_true(fabs(log2(shape_decode(f->batch.shape[cell])) - fmax(logs[1], -SHAPE_OFFSET)) <
                    0.52 / SHAPE_PER_OCTAVE);
    }
    free(steps);
}

static void every_instruction_set_matches_a_plain_filter(void **state)
{
    (void)state;
    for (int setting = 0; setting < 8; setting++) {
        struct fixture f;
        bool densities = setting & 1;
        set_up(&f, setting & 4 ? 520 : SAMPLES, setting & 2 ? 0.05 : 0,
               setting & 2 ? 37 : BATCH_PAIRS);
        assert_in_range(gamma_blocks(&f.prepared), 3, 100);
        for (enum isa isa = ISA_BASE; isa <= isa_widest(); isa++) {
            run_kernels(&f.prepared, isa, densities, &f.batch);
            for (uint32_t i = 0; i < f.batch.count; i++) expect_plain_filter(&f, i, densities);
        }
        tear_down(&f);
    }
}

static void results_depend_on_neither_instruction_set_nor_batch(void **state)
{
    (void)state;
    struct fixture f;
    set_up(&f, SAMPLES, 0.05, BATCH_PAIRS);
    run_kernels(&f.prepared, isa_widest(), false, &f.batch);
    for (enum isa isa = ISA_BASE; isa <= isa_widest(); isa++) {
        struct batch other = {.count = 21};
        for (uint32_t i = 0; i < other.count; i++) {
            struct pair pair = f.batch.pairs[BATCH_PAIRS - 1 - i];
            other.pairs[i] = (struct pair){pair.b, pair.a};
        }
        struct gamma_chunk prepared =
            gamma_chunk_new(f.prepared.constants, &f.header, &f.chunk, f.rows, isa);
        run_kernels(&prepared, isa, false, &other);
        for (size_t cell = 0; cell < (size_t)prepared.steps.rows * other.count; cell++) {
            size_t same = cell / other.count * BATCH_PAIRS + BATCH_PAIRS - 1 - cell % other.count;
            assert_int_equal(other.mean[cell], f.batch.mean[same]);
            assert_int_equal(other.shape[cell], f.batch.shape[same]);
        }
        gamma_chunk_free(&prepared);
        batch_free(&other);
    }
    tear_down(&f);
}

static void a_short_burn_in_changes_next_to_nothing(void **state)
{
    (void)state;
    struct fixture f;
    set_up(&f, SAMPLES, 0, BATCH_PAIRS);
    struct chunk *chunk = &f.chunk;
    chunk->point_count = 200;
    for (uint32_t p = 0; p < chunk->point_count; p++) chunk->points[p] = chunk->points[p + 800];
    struct batch batches[2] = {f.batch, f.batch};
    size_t cells = 0, changed = 0;
    for (int framed = 0; framed < 2; framed++) {
        if (framed)
            chunk->frame =
                (struct interval){chunk->points[0].position, chunk->points[199].position + 1};
        struct gamma_chunk prepared =
            gamma_chunk_new(f.loaded, &f.header, chunk, f.rows, isa_widest());
        assert_int_equal(
            prepared.burn_in[FORWARD].count > 3 && prepared.burn_in[BACKWARD].count > 3, framed);
        run_kernels(&prepared, isa_widest(), false, &batches[framed]);
        cells = (size_t)prepared.steps.rows * BATCH_PAIRS;
        gamma_chunk_free(&prepared);
    }
    for (size_t i = 0; i < cells; i++) {
        assert_in_range(abs(batches[0].mean[i] - batches[1].mean[i]), 0, MEAN_GRAIN);
        changed += batches[0].mean[i] != batches[1].mean[i];
    }
    assert_in_range(changed, 0, cells / 100);
    batch_free(&batches[0]);
    batch_free(&batches[1]);
    tear_down(&f);
}

/* The mean of a gamma beyond a point, by summing its density. */
static double mean_beyond(double mean, double shape, double cut)
{
    double mass = 0, sum = 0, width = 30 * mean / sqrt(shape) / 3000;
    for (int i = 0; i < 3000; i++) {
        double t = cut + (i + 0.5) * width,
               density = exp((shape - 1) * log(t / mean) - shape * (t - cut) / mean);
        mass += density;
        sum += t * density;
    }
    return sum / mass;
}

static void ancient_samples_coalesce_before_they_lived(void **state)
{
    (void)state;
    enum { ROWS = 24 };
    struct header header = synthetic_header(3);
    header.sample_ages = NEW(double, 3);
    header.sample_ages[1] = header.sample_ages[2] = 600;
    struct batch batch = {.count = 3, .pairs = {{0, 1}, {0, 2}, {2, 4}}};
    batch_reserve(&batch, ROWS);
    for (size_t i = 0; i < (size_t)3 * ROWS; i++) {
        batch.mean[i] = (uint16_t)(MEAN_PER_OCTAVE * (8 + i / 9));
        batch.shape[i] = (uint8_t)(SHAPE_PER_OCTAVE * (SHAPE_OFFSET + i / 3 % 3));
    }
    count_from_present(&header, &batch, ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        double mean = 16 << row / 3, shape = 1 << row % 3;
        assert_true(mean_decode(batch.mean[3 * row]) == mean);
        assert_true(mean_decode(batch.mean[3 * row + 1]) > 600);
        assert_true(fabs(log(mean_decode(batch.mean[3 * row + 1]) /
                             (300 + mean_beyond(mean, shape, 300)))) < 0.08);
        assert_true(fabs(log(mean_decode(batch.mean[3 * row + 2]) / (600 + mean))) < 0.006);
    }
    batch_free(&batch);
    header_free(&header);
}

static void missing_calls_hide_their_share_of_the_sequence(void **state)
{
    (void)state;
    struct fixture f;
    set_up(&f, SAMPLES, 0.05, 1);
    const struct probes *probes = &f.prepared.probes;
    double hidden = 0, all = 0;
    for (size_t p = 0; p < (size_t)PROBES * f.prepared.steps.count; p++) {
        int64_t start = f.prepared.steps.at[p / PROBES].start;
        if (start > 100000 && start < 110000)
            assert_true(bit_at(probes->hidden + 6 * probes->words, p) &&
                        bit_at(probes->hidden + 7 * probes->words, p));
        for (size_t h = 8; h < (size_t)2 * SAMPLES; h++, all++)
            hidden += bit_at(probes->hidden + h * probes->words, p);
    }
    assert_true(fabs(hidden / all - 0.05) < 0.01);
    tear_down(&f);
}

static void foreign_constants_and_checkpoints_are_refused(void **state)
{
    (void)state;
    struct fixture f;
    struct filter filter;
    set_up(&f, SAMPLES, 0, 3);
    f.constants.data[0]++;
    assert_int_equal(filter_open(&filter, &gamma_model, &f.header, &f.constants), -1);
    filter_close(&filter);
    f.header.method = xstrdup("unheard-of");
    assert_int_equal(filter_resume(&filter, &f.header), -1);
    assert_int_equal(filter_open(&filter, &gamma_model, &f.header, NULL), 0);
    filter_begin_chunk(&filter, &f.chunk);
    filter_forward(&filter, &f.batch);
    f.batch.checkpoints.size -= sizeof(float);
    assert_int_equal(filter_backward(&filter, &f.batch), -1);
    filter_close(&filter);
    tear_down(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_matches_a_plain_filter),
        cmocka_unit_test(results_depend_on_neither_instruction_set_nor_batch),
        cmocka_unit_test(a_short_burn_in_changes_next_to_nothing),
        cmocka_unit_test(ancient_samples_coalesce_before_they_lived),
        cmocka_unit_test(missing_calls_hide_their_share_of_the_sequence),
        cmocka_unit_test(foreign_constants_and_checkpoints_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
