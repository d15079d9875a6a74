#include "analysis/selection/testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/selection/networks.h"
#include "analysis/selection/significance.h"
#include "base/parallel.h"
#include "popgen/history.h"

/* A task tests so many targets, in blocks that it fills with those that can be tested. */
enum { TASK_TARGETS = 16 * MLP_BLOCK };

struct testing {
    const struct dating *dating;
    struct sweep_context context;
    struct variant_test *tests;
};

static uint32_t frequency_class(const struct target *target)
{
    static const double tops[FREQUENCY_CLASSES - 3] = {0.03, 0.08, 0.2, 0.4, 0.7};
    if (target->count <= 4) return target->count > 2;
    uint32_t passed = 0;
    while (passed < COUNT_OF(tops) && target->count > tops[passed] * target->called) passed++;
    return 2 + passed;
}

static uint32_t block_of(const struct sample_context *sample, const struct target *target)
{
    uint32_t site = site_near(sample->chunk, target);
    double bp = (double)sample->chunk->sites[site].position;
    struct place place = {header_theta(sample->header) * bp, sample->columns.places[site].rho};
    return (uint32_t)fmod(fmin(fabs(place_in_blocks(place)), 1e18), UINT32_MAX);
}

static void test_block(const struct testing *run, const size_t *targets, size_t count,
                       mlp_row *sweep, mlp_row *null)
{
    const double least_scale = 0.05, strongest = 20, ne = run->dating->sample.header->ne;
    memcpy(null, sweep, CIRCUMSTANCES * sizeof *sweep);
    mlp_forward(&SWEEP_NETWORK, sweep_weights(), sweep);
    mlp_forward(&VARIANT_NULL_NETWORK, variant_null_weights(), null);
    mlp_row *out = sweep + mlp_first_output(&SWEEP_NETWORK);
    for (size_t i = 0; i < count; i++) {
        const struct target *target = &run->dating->targets[targets[i]];
        double quantiles[NULL_QUANTILES];
        null_quantiles(null + mlp_first_output(&VARIANT_NULL_NETWORK), i, quantiles);
        double lower = fmin(out[SWEEP_LOWER][i], strongest);
        double upper = fmin(fmax(out[SWEEP_UPPER][i], lower), strongest);
        /* A variant that looks neutral gets next to no advantage. */
        double plausible = 1 / (1 + exp(-out[SWEEP_SCORE][i] - 1.5));
        run->tests[targets[i]] = (struct variant_test){
            (float)null_surprise(quantiles, out[SWEEP_SCORE][i], least_scale),
            (float)(plausible * coefficient_of(fmin(out[SWEEP_MEDIAN][i], upper), ne)),
            (float)coefficient_of(lower, ne),
            (float)coefficient_of(upper, ne),
            frequency_class(target),
            block_of(&run->dating->sample, target)};
    }
}

static void test_some(void *context, int worker, size_t task)
{
    (void)worker;
    const struct testing *run = context;
    mlp_row *sweep = NEW(mlp_row, mlp_units(&SWEEP_NETWORK));
    mlp_row *null = NEW(mlp_row, mlp_units(&VARIANT_NULL_NETWORK));
    struct spread *spreads = NEW(struct spread, SIDES);
    size_t targets[MLP_BLOCK], count = 0, end = MIN((task + 1) * TASK_TARGETS, run->dating->count);
    for (size_t t = task * TASK_TARGETS; t < end; t++) {
        float features[SWEEP_FEATURES];
        run->tests[t] = (struct variant_test){NAN, NAN, NAN, NAN, 0, 0};
        if (sweep_features(run->dating, &run->context, t, spreads, features)) {
            for (size_t f = 0; f < SWEEP_FEATURES; f++) sweep[f][count] = features[f];
            targets[count++] = t;
        }
        if (count < MLP_BLOCK && t + 1 < end) continue;
        test_block(run, targets, count, sweep, null);
        count = 0;
    }
    FREE_ALL(sweep, null, spreads);
}

struct variant_test *test_variants(const struct dating *dating)
{
    struct testing run = {dating, sweep_context_of(&dating->sample),
                          NEW(struct variant_test, dating->count)};
    parallel_for(dating->threads, (dating->count + TASK_TARGETS - 1) / TASK_TARGETS, test_some,
                 &run);
    sweep_context_free(&run.context);
    return run.tests;
}
