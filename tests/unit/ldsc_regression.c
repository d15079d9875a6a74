#include <stdlib.h>

#include "analysis/ldsc/least_squares.h"
#include "analysis/ldsc/regression.h"
#include "base/random.h"

#include "support/unit.h"

enum { SNPS = 4000, COLUMNS = 3 };

static const double TAUS[COLUMNS] = {2e-6, 3e-6, -1e-6}, INTERCEPT = 1.1;
static const struct regression_options DEFAULTS = {NAN, NAN, 30, 200, false};

static float scores[SNPS][COLUMNS], weight_scores[SNPS];
static double totals[SNPS], sizes[COLUMNS] = {1e5, 2e4, 0};
static char *names[COLUMNS] = {"base", "region", "centred"};
static const struct reference REFERENCE = {.names = {names, COLUMNS, COLUMNS},
                                           .columns = COLUMNS,
                                           .sizes = sizes,
                                           .scores = (float *)scores,
                                           .totals = totals,
                                           .weight_scores = weight_scores};

static void assert_near(double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance)) print_error("%.15g, not %.15g\n", value, expected);
    assert_true(fabs(value - expected) <= tolerance);
}

static void draw_scores(struct random *random)
{
    for (size_t j = 0; j < SNPS; j++) {
        weight_scores[j] = scores[j][0] = (float)(10 + 90 * random_uniform(random));
        scores[j][1] = (float)(scores[j][0] * random_uniform(random));
        scores[j][2] = (float)(scores[j][0] * (random_uniform(random) - 0.5));
        totals[j] = scores[j][0] + scores[j][1] + scores[j][2];
    }
}

/* Statistics at their expected values, or drawn about them. */
static int fit_trait(struct fit *fit, struct random *random, bool noisy)
{
    static struct association rows[SNPS];
    for (size_t j = 0; j < SNPS; j++) {
        double people = 5000 + 5000 * random_uniform(random), chi2 = INTERCEPT;
        for (size_t c = 0; c < COLUMNS; c++) chi2 += people * TAUS[c] * scores[j][c];
        rows[j] =
            (struct association){j, noisy ? chi2 * pow(random_normal(random), 2) : chi2, people};
    }
    struct sumstats sumstats = {"trait", rows, SNPS};
    return regress(fit, &REFERENCE, &sumstats, &DEFAULTS);
}

static void exact_statistics_give_the_model_back(void **state)
{
    (void)state;
    struct random random = {1};
    struct fit fit;
    draw_scores(&random);
    assert_int_equal(fit_trait(&fit, &random, false), 0);
    for (size_t c = 0; c < COLUMNS; c++) assert_near(fit_parameter(&fit, c).value, TAUS[c], 1e-15);
    assert_near(fit_parameter(&fit, COLUMNS).value, INTERCEPT, 1e-10);
    assert_near(fit_sum(&fit, sizes, NULL).value, 0.26, 1e-10);
    assert_near(fit_sum(&fit, sizes, NULL).error, 0, 1e-10);
    free(fit.rows);
}

static void jackknife_errors_are_calibrated(void **state)
{
    (void)state;
    enum { TRAITS = 200 };
    struct random random = {2};
    draw_scores(&random);
    double sum = 0, squares = 0;
    for (int t = 0; t < TRAITS; t++) {
        struct fit fit;
        assert_int_equal(fit_trait(&fit, &random, true), 0);
        struct estimate tau = fit_parameter(&fit, 2);
        double z = (tau.value - TAUS[2]) / tau.error;
        sum += z;
        squares += z * z;
        free(fit.rows);
    }
    assert_near(sum / TRAITS, 0, 0.22); /* three standard errors */
    assert_near(squares / TRAITS, 1, 0.3);
}

static void scores_that_are_collinear_but_for_rounding_are_refused(void **state)
{
    (void)state;
    struct random random = {3};
    struct fit fit;
    draw_scores(&random);
    for (size_t j = 0; j < SNPS; j++)
        scores[j][2] = roundf(1000 * (scores[j][0] - scores[j][1])) / 1000;
    assert_int_equal(fit_trait(&fit, &random, true), -1);
    free(fit.rows);
}

static void distributions_have_their_known_values(void **state)
{
    (void)state;
    assert_near(normal_quantile(0.975), 1.959963984540054, 1e-13);
    for (int i = 1; i < 200; i++) {
        double p = pow(0.9, i) / 2;
        assert_near(normal_p(normal_quantile(p)) / 2, p, 1e-12 * p);
    }
    assert_near(student_p(1, 1), 0.5, 1e-10);
    assert_near(student_p(-2, 2), 1 - 2 / sqrt(6), 1e-10);
    assert_near(liability_factor(0.5, 0.5), M_PI / 2, 1e-12);
    assert_near(median((double[]){4, 1, 9, 2}, 4), 3, 0);
    assert_near(median((double[]){4, 1, 9}, 3), 4, 0);
}

static void random_effects_widen_only_for_disagreement(void **state)
{
    (void)state;
    double variance;
    struct estimate mean = random_effects((struct estimate[]){{1, 1}, {2, 1}}, 2, &variance);
    assert_near(variance, 0, 0);
    assert_near(mean.error, M_SQRT1_2, 1e-12);
    /* Weights 1 and 1/4 give a mean of 1 and Q = 5, so the variance is 4 / 0.4. */
    mean = random_effects((struct estimate[]){{0, 1}, {5, 2}}, 2, &variance);
    assert_near(variance, 10, 1e-12);
    assert_near(mean.value, 5 * 11.0 / 25, 1e-12);
    assert_near(mean.error, sqrt(11 * 14.0 / 25), 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_statistics_give_the_model_back),
        cmocka_unit_test(jackknife_errors_are_calibrated),
        cmocka_unit_test(scores_that_are_collinear_but_for_rounding_are_refused),
        cmocka_unit_test(distributions_have_their_known_values),
        cmocka_unit_test(random_effects_widen_only_for_disagreement)};
    blas_use_calling_threads(1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
