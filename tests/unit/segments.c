/* The model of young segments, against what is known of the coalescent. */
#include <math.h>
#include <stdlib.h>

#include "analysis/segments/model.h"
#include "support/unit.h"

enum { HAPLOTYPES = 320, SIZE = 10000, THRESHOLD = 200 };
static struct epoch constant = {0, SIZE};
static const struct header header = {.mu = 1e-8, .ne = SIZE, .history = &constant, .epochs = 1};

static bool near(double got, double wanted, double tolerance)
{
    return fabs(got / wanted - 1) < tolerance;
}

/* A pair differs at an allele with k minor copies of n at a rate of 2θ / (n - 1), whatever k is. */
static void classes_have_the_neutral_heterozygosity(void **state)
{
    (void)state;
    struct class_rates rates;
    class_rates_init(&rates, header_sizes(&header), (struct kept){0}, HAPLOTYPES);
    for (int c = 0; c < CLASSES - 1; c++) {
        double counts = rates.most_copies[c] - (c ? rates.most_copies[c - 1] : 0);
        assert_true(near(rates.mean[c], counts * 8 * SIZE / (HAPLOTYPES - 1), 0.1));
    }
    assert_true(near(typical_differences(&rates), 4 * SIZE, 0.01));
}

static void filtered_variants_make_no_differences(void **state)
{
    (void)state;
    const struct kept_knot no_singletons = {1, 0};
    struct class_rates whole, filtered;
    class_rates_init(&whole, header_sizes(&header), (struct kept){0}, HAPLOTYPES);
    class_rates_init(&filtered, header_sizes(&header), (struct kept){&no_singletons, 1},
                     HAPLOTYPES);
    double all[CLASSES], kept[CLASSES], sum = 0;
    class_rates_at(&whole, THRESHOLD, all);
    class_rates_at(&filtered, THRESHOLD, kept);
    for (int c = 0; c < CLASSES; c++) {
        assert_true(kept[c] == (c ? all[c] : 0));
        sum += all[c];
    }
    assert_true(near(sum, 2 * THRESHOLD, 1e-6));
}

/* Ancient samples cannot coalesce before the older of them lived. */
static void transitions_keep_the_prior(void **state)
{
    (void)state;
    struct class_rates rates;
    struct parameters parameters;
    class_rates_init(&rates, header_sizes(&header), (struct kept){0}, HAPLOTYPES);
    parameters_init(&parameters, &header, &rates, THRESHOLD);
    struct pair_model *model = xaligned(1, sizeof *model);
    const double ages[][2] = {{0, 0}, {20, 150}};
    for (size_t i = 0; i < COUNT_OF(ages); i++) {
        pair_model_init(model, &parameters, ages[i]);
        double young = 0;
        for (int k = 0; k < YOUNG_STATES; k++) young += model->prior[k];
        assert_true(near(young, -expm1(-(THRESHOLD - ages[i][1]) / (2 * SIZE)), 1e-4));
        for (int level = 0; level < DISTANCE_LEVELS; level++)
            for (int to = 0; to < STATES; to++) {
                double sum = 0;
                for (int from = 0; from < STATES; from++)
                    sum += model->prior[from] * model->transition[level][to][from];
                assert_true(near(sum, model->prior[to], 1e-4));
            }
        const struct time_cell *cell = &model->grid.cells[YOUNG_STATES * TIMES_A_STATE - 1];
        assert_true(near(cell->ending, 2 * cell->time, 0.02));
    }
    free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(classes_have_the_neutral_heterozygosity),
                                       cmocka_unit_test(filtered_variants_make_no_differences),
                                       cmocka_unit_test(transitions_keep_the_prior)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
