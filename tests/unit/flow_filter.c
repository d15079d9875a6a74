/* The flow model against the published algorithm taken literally: base by base, in doubles. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stream/codes.h"
#include "support/synthetic.h"
#include "tmrca/filter/filter.h"
#include "tmrca/flow/field.h"
#include "tmrca/flow/model.h"

#include "popgen/history.h"
#include "support/unit.h"

enum { SAMPLES = 10, SITES = 300, CHECKED_PAIRS = 6 };

struct gamma {
    double shape, rate;
};

struct fixture {
    struct flow_field field;
    struct header header;
    struct chunk chunk;
    struct batch batch;
};

static double entropy(double mean, double shape)
{
    double digamma = (lgamma(shape * 1.0001) - lgamma(shape * 0.9999)) / (0.0002 * shape);
    return shape - log(shape / mean) + lgamma(shape) + (1 - shape) * digamma;
}

static struct gamma clipped(double mean, double shape)
{
    mean = fmin(fmax(mean, 1e-5), 100);
    shape = fmin(fmax(shape, 1), 1e4);
    while (mean > 1 && entropy(mean, shape) > 1) shape *= 1.0005;
    return (struct gamma){shape, shape / mean};
}

static struct gamma flowed(const struct flow_field *field, struct gamma from, double rho)
{
    double mean = log10(from.shape / from.rate), cv = -log10(from.shape) / 2;
    double x = fmin(fmax((mean + 5) * 50 / 7, 0), 49.9999), y = fmin((cv + 2) * 49 / 2, 48.9999);
    for (int row = (int)x; row <= (int)x + 1; row++)
        for (int column = (int)y; column <= (int)y + 1; column++) {
            double weight = rho * (1 - fabs(x - row)) * (1 - fabs(y - column));
            mean += weight * field->vectors[row * 50 + column].mean;
            cv += weight * field->vectors[row * 50 + column].cv;
        }
    return clipped(pow(10, mean), pow(10, -2 * cv));
}

static struct gamma emitted(const struct fixture *f, struct pair pair, int64_t at,
                            struct gamma from)
{
    const struct chunk *chunk = &f->chunk;
    uint32_t s = FIRST_FROM(chunk->sites, chunk->site_count, at);
    bool differs = s < chunk->site_count && chunk->sites[s].position == at &&
                   bit_at(chunk_bits(chunk, chunk->carriers, pair.a), s) !=
                       bit_at(chunk_bits(chunk, chunk->carriers, pair.b), s);
    double called = (double)chunk_callable_bp(chunk, (struct interval){at, at + 1});
    double shape = from.shape + differs,
           rate = from.rate + called * 4 * f->header.ne * f->header.mu;
    return clipped(shape / rate, shape);
}

/* One pass; `at_sites` gets the density at each site, with its emission only when going forward. */
static void literal_pass(const struct fixture *f, struct pair pair, bool forward,
                         struct gamma *at_sites)
{
    const struct chunk *chunk = &f->chunk;
    struct gamma now = {1, 1};
    for (int64_t i = 0; i < chunk->core.end; i++) {
        int64_t at = forward ? i : chunk->core.end - 1 - i, before = forward ? at - 1 : at + 1;
        double morgans = fabs(chunk_morgans(chunk, at) - chunk_morgans(chunk, before));
        struct gamma arriving = flowed(&f->field, now, 4 * f->header.ne * morgans);
        now = emitted(f, pair, at, arriving);
        uint32_t s = FIRST_FROM(chunk->sites, chunk->site_count, at);
        if (s < SITES && chunk->sites[s].position == at) at_sites[s] = forward ? now : arriving;
    }
}

/* A map with a cold stretch and a hotspot, and a mask over the longer gaps between sites. */
static void roughen(struct chunk *chunk)
{
    int64_t end = chunk->core.end;
    const struct knot knots[] = {
        {0, 0}, {end / 4, 2e-5}, {end / 2, 2e-4}, {end / 2 + 2000, 7e-4}, {end, 1.2e-3}};
    chunk->knot_count = COUNT_OF(knots);
    chunk->knots = memcpy(xrealloc(chunk->knots, 1, sizeof knots), knots, sizeof knots);
    chunk->callable = xrealloc(chunk->callable, SITES, sizeof *chunk->callable);
    chunk->callable[0].start = 0;
    chunk->callable_count = 1;
    for (uint32_t s = 1; s < SITES; s++) {
        int64_t from = chunk->sites[s - 1].position + 10, to = chunk->sites[s].position - 10;
        if (to - from < 300) continue;
        chunk->callable[chunk->callable_count - 1].end = from;
        chunk->callable[chunk->callable_count++].start = to;
    }
    chunk->callable[chunk->callable_count - 1].end = end;
}

static struct fixture fixture_new(uint64_t seed, double missing, uint32_t pairs)
{
    struct random random = {seed};
    struct fixture f = {.header = synthetic_header(SAMPLES)};
    assert_int_equal(flow_field_read(&f.field, NULL), 0);
    f.chunk = synthetic_chunk(&f.header, SITES, missing, &random);
    roughen(&f.chunk);
    synthetic_pairs(&f.batch, &f.header, pairs, &random);
    return f;
}

static void fixture_free(struct fixture *f)
{
    flow_field_free(&f->field);
    header_free(&f->header);
    chunk_free(&f->chunk);
    batch_free(&f->batch);
}

static void decode(struct fixture *f, enum isa isa,
                   void (*passes)(const struct filter *, struct batch *))
{
    struct filter filter = {.model = &flow_model, .header = &f->header};
    flow_model.default_constants(&filter.constants);
    filter.self = flow_model.open(&f->header, &filter.constants, isa);
    assert_non_null(filter.self);
    filter_begin_chunk(&filter, &f->chunk);
    passes(&filter, &f->batch);
    filter_close(&filter);
}

/* The root mean square and the largest of the errors in log mean and in log shape. */
struct errors {
    double squares[2], most[2];
};

static void compare(struct errors *errors, const struct fixture *f, size_t cell,
                    struct gamma wanted)
{
    double mean = 2 * f->header.ne * wanted.shape / wanted.rate;
    double error[2] = {log(mean_decode(f->batch.mean[cell]) / mean),
                       log(shape_decode(f->batch.shape[cell]) / wanted.shape)};
    for (int i = 0; i < 2; i++) {
        errors->squares[i] += error[i] * error[i] / (SITES * CHECKED_PAIRS);
        errors->most[i] = fmax(errors->most[i], fabs(error[i]));
    }
}

static void assert_small(const struct errors *errors)
{
    print_message("log mean: RMS %.4f, most %.4f; log shape: %.4f, %.4f\n",
                  sqrt(errors->squares[0]), errors->most[0], sqrt(errors->squares[1]),
                  errors->most[1]);
    assert_true(sqrt(errors->squares[0]) < 0.015 && errors->most[0] < 0.08);
    assert_true(sqrt(errors->squares[1]) < 0.05 && errors->most[1] < 0.35);
}

static void agrees_with_the_literal_algorithm(void **state)
{
    (void)state;
    static struct gamma left[CHECKED_PAIRS][SITES], right[SITES];
    struct fixture f = fixture_new(1, 0, CHECKED_PAIRS);
    struct errors of_densities = {0}, of_posteriors = {0};
    decode(&f, isa_widest(), filter_densities);
    for (size_t i = 0; i < CHECKED_PAIRS; i++) {
        literal_pass(&f, f.batch.pairs[i], true, left[i]);
        for (size_t s = 0; s < SITES; s++)
            compare(&of_densities, &f, s * CHECKED_PAIRS + i, left[i][s]);
    }
    decode(&f, isa_widest(), filter_posteriors);
    for (size_t i = 0; i < CHECKED_PAIRS; i++) {
        literal_pass(&f, f.batch.pairs[i], false, right);
        for (size_t s = 0; s < SITES; s++)
            compare(&of_posteriors, &f, s * CHECKED_PAIRS + i,
                    (struct gamma){left[i][s].shape + right[s].shape - 1,
                                   left[i][s].rate + right[s].rate - 1});
    }
    assert_small(&of_densities);
    assert_small(&of_posteriors);
    fixture_free(&f);
}

static void results_depend_on_neither_instruction_set_nor_batch(void **state)
{
    (void)state;
    struct fixture whole = fixture_new(2, 0.05, BATCH_PAIRS);
    decode(&whole, ISA_BASE, filter_posteriors);
    for (enum isa isa = ISA_BASE; isa <= isa_widest(); isa++) {
        struct fixture part = fixture_new(2, 0.05, 37);
        for (size_t i = 0; i < part.batch.count; i++)
            part.batch.pairs[i] = whole.batch.pairs[i + 9];
        decode(&part, isa, filter_posteriors);
        for (size_t s = 0, count = part.batch.count; s < SITES; s++) {
            size_t cell = s * BATCH_PAIRS + 9;
            assert_memory_equal(part.batch.mean + s * count, whole.batch.mean + cell, 2 * count);
            assert_memory_equal(part.batch.shape + s * count, whole.batch.shape + cell, count);
        }
        fixture_free(&part);
    }
    fixture_free(&whole);
}

/* The prior is not a node, so the interpolated field comes to rest a little way from it. */
static void a_pair_with_no_calls_stays_near_the_prior(void **state)
{
    (void)state;
    struct fixture f = fixture_new(3, 1, 1);
    decode(&f, isa_widest(), filter_posteriors);
    for (size_t s = 0; s < SITES; s++) {
        assert_true(fabs(mean_decode(f.batch.mean[s]) / (2 * f.header.ne) - 1) < 0.06);
        assert_true(shape_decode(f.batch.shape[s]) < 1.2);
    }
    fixture_free(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_the_literal_algorithm),
        cmocka_unit_test(results_depend_on_neither_instruction_set_nor_batch),
        cmocka_unit_test(a_pair_with_no_calls_stays_near_the_prior),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
