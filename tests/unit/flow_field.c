/* The field against plain quadrature of the SMC' jump kernel, which shares no formula with it. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "tmrca/flow/project.h"

#include "support/unit.h"

enum { CELLS = 60000 };
static const double PUBLISHED_SCALE = 2;
static const struct flow_epoch CONSTANT[] = {{0, 1}};
static const struct flow_epoch BOTTLENECK[] = {{0, 8}, {0.02, 0.1}, {0.09, 1.4}, {1.5, 0.6}};

static double density(double mean, double cv, double t)
{
    double alpha = 1 / (cv * cv), beta = alpha / mean;
    return exp(alpha * log(beta) - lgamma(alpha) + (alpha - 1) * log(t) - beta * t);
}

static double cumulative_hazard(const struct flow_history *history, double t)
{
    double sum = 0;
    for (size_t i = 0; i < history->count && history->epochs[i].start < t; i++) {
        double end = i + 1 < history->count ? fmin(t, history->epochs[i + 1].start) : t;
        sum += (end - history->epochs[i].start) / history->epochs[i].size;
    }
    return sum;
}

/* Cells widen with time, so that they resolve the density near zero. */
static double cell_edge(double mean, double cv, double cell)
{
    return mean * (1 + 25 * cv) * pow(cell / CELLS, 2);
}

/* A lineage cut loose at a uniform height under s coalesces at the rate 2h until s, half of the
 * time with its own branch, and at the rate h after s. Sweeping upward, `loose` is the rate of
 * cuts that are still free below s, and `escaped` the mass of those that passed their own s. */
static struct flow_vector by_quadrature(const struct flow_history *history, double mean, double cv)
{
    const double step = 1e-5, up = pow(10, step);
    double loose = 0, escaped = 0, joined = 0, survival = 1;
    double mm = 0, mc = 0, cc = 0, dm = 0, dc = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        double from = cell_edge(mean, cv, cell), to = cell_edge(mean, cv, cell + 1);
        double t = (from + to) / 2, width = to - from, f = density(mean, cv, t), change = 0;
        double hazard = cumulative_hazard(history, to) - cumulative_hazard(history, from);
        for (int half = 0; half < 2; half++) {
            double free_here = (loose + width / 4) * exp(-hazard / 2);
            loose = loose * exp(-hazard) + width / 2 * exp(-hazard / 2);
            escaped = escaped * exp(-hazard / 2) + f * free_here * width / 2 * exp(-hazard / 4);
            joined += hazard / 2 * free_here;
            survival -= f * width / 2;
            if (!half)
                change = hazard / width * (loose * survival + escaped) - (joined + loose) * f;
        }
        double by_mean = (density(mean * up, cv, t) - density(mean / up, cv, t)) / (2 * step);
        double by_cv = (density(mean, cv * up, t) - density(mean, cv / up, t)) / (2 * step);
        mm += width * by_mean * by_mean;
        mc += width * by_mean * by_cv;
        cc += width * by_cv * by_cv;
        dm += width * change * by_mean;
        dc += width * change * by_cv;
    }
    double scale = PUBLISHED_SCALE / (mm * cc - mc * mc);
    return (struct flow_vector){(float)(scale * (cc * dm - mc * dc)),
                                (float)(scale * (mm * dc - mc * dm))};
}

static void assert_close(struct flow_vector got, struct flow_vector wanted, double tolerance)
{
    float allowed = (float)tolerance * hypotf(wanted.mean, wanted.cv);
    if (!(hypotf(got.mean - wanted.mean, got.cv - wanted.cv) <= allowed))
        fail_msg("(%g, %g) is not (%g, %g)", got.mean, got.cv, wanted.mean, wanted.cv);
}

static void check_history(const struct flow_history *history)
{
    static const double states[][2] = {{1e-5, 0.3}, {1e-3, 0.02}, {0.02, 0.1}, {0.05, 1},
                                       {0.4, 0.8},  {1.5, 0.05},  {3, 0.4},    {40, 0.2}};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        struct flow_vector flow;
        assert_int_equal(flow_project(history, states[i][0], states[i][1], &flow), 0);
        assert_close(flow, by_quadrature(history, states[i][0], states[i][1]), 1e-4);
    }
}

static void constant_size_agrees_with_quadrature(void **state)
{
    (void)state;
    check_history(&(struct flow_history){CONSTANT, 1});
}

static void bottleneck_agrees_with_quadrature(void **state)
{
    (void)state;
    check_history(&(struct flow_history){BOTTLENECK, COUNT_OF(BOTTLENECK)});
}

static void the_prior_is_at_rest(void **state)
{
    (void)state;
    struct flow_vector flow;
    assert_int_equal(flow_project(&(struct flow_history){CONSTANT, 1}, 1, 1, &flow), 0);
    assert_true(hypotf(flow.mean, flow.cv) < 1e-9);
}

/* At the late boundary, terms near exp(300) cancel, so the first precision is not enough. */
static void a_boundary_without_a_change_has_no_effect(void **state)
{
    (void)state;
    static const struct flow_epoch split[] = {{0, 0.1}, {0.5, 0.1}, {30, 0.1}};
    struct flow_vector whole, pieces;
    assert_int_equal(flow_project(&(struct flow_history){split, 1}, 30, 0.5, &whole), 0);
    assert_int_equal(flow_project(&(struct flow_history){split, 3}, 30, 0.5, &pieces), 0);
    assert_close(pieces, whole, 1e-6);
}

static void the_built_in_field_is_the_computed_one(void **state)
{
    (void)state;
    struct flow_field field;
    assert_int_equal(flow_field_read(&field, NULL), 0);
    assert_true(field.mean.steps == 51 && field.cv.steps == 50);
    for (size_t row = 0; row < field.mean.steps; row += 5) {
        size_t column = 49 - row * 7 % 50;
        struct flow_vector flow;
        assert_int_equal(flow_project(&(struct flow_history){CONSTANT, 1},
                                      flow_axis_value(&field.mean, row),
                                      flow_axis_value(&field.cv, column), &flow),
                         0);
        assert_close(field.vectors[row * field.cv.steps + column], flow, 1e-5);
    }
    flow_field_free(&field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constant_size_agrees_with_quadrature),
        cmocka_unit_test(bottleneck_agrees_with_quadrature),
        cmocka_unit_test(the_prior_is_at_rest),
        cmocka_unit_test(a_boundary_without_a_change_has_no_effect),
        cmocka_unit_test(the_built_in_field_is_the_computed_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
