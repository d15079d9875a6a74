/* The expected frequency spectrum, and the history that is fitted to one. */
#include <math.h>
#include <stdlib.h>

#include "popgen/spectrum_fit.h"
#include "popgen/wrong_ancestors.h"

#include "support/unit.h"

static double length_of(const struct lineages *lineages, uint32_t fewest, uint32_t most,
                        struct sizes sizes)
{
    double *by_cell = NEW(double, lineages->cells), sum = 0, last = 0;
    struct clock clock = {.sizes = sizes};
    lineages_add_branches(lineages, fewest, most, 1, by_cell);
    for (uint32_t c = 0; c < lineages->cells; c++) {
        double end = clock_generations(&clock, lineages->edges[c + 1]);
        sum += by_cell[c] * (end - last) / (lineages->edges[c + 1] - lineages->edges[c]);
        last = end;
    }
    free(by_cell);
    return sum;
}

static void assert_near(double value, double expected, double tolerance)
{
    if (!(fabs(value / expected - 1) < tolerance)) fail_msg("%g is not near %g", value, expected);
}

/* Fu (1995): branches with k descendants are 4N / k generations long in all. */
static void a_constant_size_gives_the_neutral_spectrum(void **state)
{
    (void)state;
    static const uint32_t samples[] = {2, 3, 10, 100, 3000, 200000};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct lineages lineages;
        lineages_init(&lineages, samples[i], 2);
        for (uint32_t k = 1; k < samples[i]; k += 1 + k / 2)
            assert_near(length_of(&lineages, k, k, (struct sizes){&(struct epoch){0, 500}, 1}),
                        2000.0 / k, 0.005);
        lineages_free(&lineages);
    }
}

static const struct epoch GROWTH[] = {{0, 200000}, {200, 20000}, {600, 4000}, {3000, 15000}};

/* Whatever the history, the mean over pairs of the branches that part them is twice their TMRCA. */
static void branches_add_up_to_the_mean_tmrca(void **state)
{
    (void)state;
    enum { N = 200 };
    struct sizes sizes = {GROWTH, COUNT_OF(GROWTH)};
    struct lineages lineages;
    lineages_init(&lineages, N, 8);
    double sum = 0;
    for (uint32_t k = 1; k < N; k++)
        sum += length_of(&lineages, k, k, sizes) * 2 * k * (N - k) / (N * (N - 1));
    assert_near(sum, 4 * history_ne(sizes), 0.005);
    lineages_free(&lineages);
}

static void fit_expected_spectrum(struct kept kept, uint32_t first_judged)
{
    enum { N = 400 };
    struct sizes truth = {GROWTH, COUNT_OF(GROWTH)};
    struct lineages lineages;
    struct spectrum spectrum;
    lineages_init(&lineages, N, 4);
    spectrum_init(&spectrum, N);
    spectrum.mutations = spectrum.morgans = 1;
    double differences = 0;
    for (uint32_t k = 1; k < N; k++) {
        double sites = length_of(&lineages, k, k, truth) * kept_share(kept, MIN(k, N - k));
        spectrum.sites[MIN(k, N - k)] += sites;
        differences += sites * 2 * k * (N - k) / (N * (N - 1));
    }
    struct sizes fitted;
    fitted.epochs = spectrum_fit(&spectrum, kept, differences, &fitted.count);
    assert_near(history_ne(fitted), history_ne(truth), 0.03);
    for (uint32_t k = first_judged; k < N / 2; k *= 2)
        assert_near(length_of(&lineages, k, k, fitted), length_of(&lineages, k, k, truth), 0.1);
    free((void *)fitted.epochs);
    spectrum_free(&spectrum);
    lineages_free(&lineages);
}

static void the_fit_recovers_a_spectrum_with_or_without_its_rare_variants(void **state)
{
    (void)state;
    fit_expected_spectrum((struct kept){0}, 1);
    fit_expected_spectrum((struct kept){(struct kept_knot[]){{1, 0.5}, {3, 0.9}}, 2}, 1);
    fit_expected_spectrum((struct kept){&(struct kept_knot){19, 0}, 1}, 20);
}

/* As by chance in a short region, the common variants are half as many again as is expected. */
static void the_diversity_does_not_scale_the_recent_sizes(void **state)
{
    (void)state;
    enum { N = 4000 };
    struct sizes truth = {GROWTH, COUNT_OF(GROWTH)}, fitted;
    struct lineages lineages;
    struct spectrum spectrum;
    lineages_init(&lineages, N, 4);
    spectrum_init(&spectrum, N);
    spectrum.mutations = 0.05, spectrum.morgans = 0.002;
    double differences = 0;
    for (uint32_t k = 1; k < N; k++) {
        double sites = 0.05 * length_of(&lineages, k, k, truth) * (k > N / 10 ? 1.5 : 1);
        spectrum.sites[MIN(k, N - k)] += sites;
        differences += sites * 2 * k * (N - k) / (N * (N - 1.0));
    }
    fitted.epochs = spectrum_fit(&spectrum, (struct kept){0}, differences, &fitted.count);
    assert_near(4 * 0.05 * history_ne(fitted), differences, 0.001);
    assert_near(length_of(&lineages, 1, 1, fitted), length_of(&lineages, 1, 1, truth), 0.06);
    free((void *)fitted.epochs);
    spectrum_free(&spectrum);
    lineages_free(&lineages);
}

/* Migration trebles the far end. Beside the few variants at 5%, that would pass for many errors. */
static void a_filtered_panel_says_little_of_wrong_ancestors(void **state)
{
    (void)state;
    enum { HAPLOTYPES = 400, FEWEST = 20 };
    struct unfolded unfolded = {0};
    for (uint32_t k = FEWEST; k <= HAPLOTYPES - FEWEST; k++)
        for (uint32_t i = 0; i < (k >= 360 ? 12000U : 4000U) / k; i++)
            unfolded_add(&unfolded, &(struct site){.count = k, .called = HAPLOTYPES});
    struct kept kept = {&(struct kept_knot){FEWEST - 1, 0}, 1};
    assert_true(wrong_ancestors(&unfolded, HAPLOTYPES, kept, 0.003) < 0.03);
}

static void the_share_of_wrong_ancestors_is_found(void **state)
{
    (void)state;
    enum { HAPLOTYPES = 200, SINGLETONS = 20000 };
    for (int percent = 0; percent <= 8; percent += 4) {
        struct unfolded unfolded = {0};
        for (uint32_t k = 1; k < HAPLOTYPES; k++)
            for (uint32_t i = 0; i < SINGLETONS / k; i++) {
                uint32_t count = (37 * (i + k)) % 100 < (uint32_t)percent ? HAPLOTYPES - k : k;
                unfolded_add(&unfolded, &(struct site){.count = count, .called = HAPLOTYPES});
            }
        double found = 100 * wrong_ancestors(&unfolded, HAPLOTYPES, (struct kept){0}, 0.003);
        assert_true(found > 0.6 * percent && found < 1.2 * percent + 0.1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_constant_size_gives_the_neutral_spectrum),
        cmocka_unit_test(branches_add_up_to_the_mean_tmrca),
        cmocka_unit_test(the_fit_recovers_a_spectrum_with_or_without_its_rare_variants),
        cmocka_unit_test(the_diversity_does_not_scale_the_recent_sizes),
        cmocka_unit_test(the_share_of_wrong_ancestors_is_found),
        cmocka_unit_test(a_filtered_panel_says_little_of_wrong_ancestors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
