#include "stats/gamma.h"
#include "support/unit.h"

/* For a whole shape, the upper tail is a sum of Poisson probabilities. */
static double poisson_cdf(int shape, double x)
{
    double above = 0;
    for (int k = 0; k < shape; k++) above += exp(k * log(x) - x - lgamma(k + 1));
    return 1 - above;
}

static void cdf_matches_closed_forms(void **state)
{
    (void)state;
    for (int step = -40; step <= 40; step++) {
        double x = exp(step / 8.0);
        assert_true(fabs(gamma_cdf(0.5, x) - erf(sqrt(x))) < 1e-12);
        for (int shape = 1; shape < 10000; shape *= 3) {
            double near = shape * exp(step / 8.0 / sqrt(shape));
            assert_true(fabs(gamma_cdf(shape, near) - poisson_cdf(shape, near)) < 1e-10);
        }
    }
    assert_true(gamma_cdf(2, 0) == 0 && gamma_cdf(2, 1e300) == 1 && gamma_cdf(2, INFINITY) == 1);
}

static void quantiles_invert_the_cdf(void **state)
{
    (void)state;
    const double chances[] = {1e-6, 0.025, 0.3, 0.5, 0.975, 1 - 1e-6};
    for (int code = 0; code < SHAPE_CODES; code++)
        for (size_t i = 0; i < sizeof chances / sizeof *chances; i++) {
            double shape = shape_decode((uint8_t)code), p = chances[i];
            assert_true(fabs(gamma_cdf(shape, gamma_quantile(shape, p)) - p) < 1e-7 * p);
        }
}

static void intervals_give_back_their_shape(void **state)
{
    (void)state;
    const struct gamma_bounds *bounds = gamma_bounds();
    assert_true(fabs(bounds->upper[shape_encode(1)] + log(0.025)) < 1e-9);
    for (int code = 0; code < SHAPE_CODES; code++)
        assert_int_equal(shape_from_interval(7 * bounds->lower[code], 7 * bounds->upper[code]),
                         code);
    assert_int_equal(shape_from_interval(0, 1), 0);
    assert_int_equal(shape_from_interval(3, 3), SHAPE_CODES - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(cdf_matches_closed_forms),
                                       cmocka_unit_test(quantiles_invert_the_cdf),
                                       cmocka_unit_test(intervals_give_back_their_shape)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
