#include "analysis/scan/test.h"

#include <math.h>
#include <stdlib.h>

#include "base/embed.h"
#include "base/rough.h"
#include "popgen/history.h"
#include "popgen/kept.h"

const struct mlp WINDOW_NULL_NETWORK = {3, {WINDOW_FEATURES, 40, 24, NULL_QUANTILES}};
EMBED(scan_null, "common/analysis/scan/weights/scan.f32");

static const double FEWEST_PAIRS = 5;
/* An age is tried where the baseline's stretch holds so many segments of that age. With fewer, the
 * middle of the data would stand out from their ends, where no pair can be shown to be so young. */
static const double FEWEST_SEGMENTS = 3;

void window_tester_init(struct window_tester *tester, const struct scan_settings *settings,
                        const struct header *header, const struct blocks *blocks)
{
    const struct scan_rules *rules = &settings->rules;
    *tester = (struct window_tester){.settings = settings,
                                     .header = header,
                                     .baseline.blocks = blocks,
                                     .tests = 1,
                                     .kept_deficit = kept_deficit(header_kept(header)),
                                     .sample_age = mean_sample_age(header),
                                     .values = NEW(mlp_row, mlp_units(&WINDOW_NULL_NETWORK))};
    for (size_t k = 0; k < rules->age_count; k++) {
        struct clock clock = {.sizes = header_sizes(header)};
        for (int i = 0; i < 3; i++)
            tester->coalescent[k][i] =
                clock_coalescent_time(&clock, rules->ages[k] * pow(3, i - 1));
        /* A clade that stands out at one age still does at the next, as often as their ratio. */
        if (k) tester->tests += 1 - tester->coalescent[k - 1][1] / tester->coalescent[k][1];
    }
}

void window_tester_free(struct window_tester *tester)
{
    baseline_free(&tester->baseline);
    free(tester->values);
}

/* A share is about the square of the largest clade's frequency. Among k lineages, one has a
 * frequency over x with a chance near k(1 - x)^(k - 1), so this has an exponential tail. It is
 * equation 18 of coalpipe-methods(7). */
static double clade_size(double share, double pairs)
{
    return -log(1 - sqrt(share * pairs / (pairs + 1)));
}

static float log_ratio(double a, double b)
{
    return isnan(a) ? 0 : fmaxf(fminf(rough_log2(a / b), 8), -8);
}

static float recombination_in(struct place length)
{
    return rough_log2((length.rho + 0.01 * length.theta + 0.1) / (length.theta + 0.1));
}

static struct trial trial_of(const struct window_tester *tester, const struct window *window,
                             size_t group, const double *figures, size_t k)
{
    const struct header *header = tester->header;
    const struct scan_rules *rules = &tester->settings->rules;
    const struct baseline *baseline = &tester->baseline;
    const struct usual *usual = &baseline->groups[group];
    const double *coalescent = tester->coalescent[k], age = rules->ages[k], unit = 2 * header->ne;
    double pairs = figures[SUM_CELLS], least = 1 / pairs;
    double haplotypes = header->pair_choice == PAIRS_ALL
                            ? sqrt(2 * pairs) + 0.5
                            : 2.0 * tester->settings->group_samples[group];
    double expected = coalescent[1] / (1 + coalescent[1]) + least;
    double trust = usual->blocks / (usual->blocks + 3);
    double typical =
        trust > 0 ? expected + trust * (usual->shares[k] + least - expected) : expected;
    double scale = clade_size(fmin(typical, 0.9), pairs);
    return (struct trial){
        {rough_log2(fmin(fmax(coalescent[1], 1e-5), 8)),
         log_ratio(age / unit, coalescent[1]),
         log_ratio(coalescent[0], coalescent[1]),
         log_ratio(coalescent[2], coalescent[1]),
         rough_log2(fmin(haplotypes, 4000)),
         rough_log2(fmin(pairs, 1e5)),
         (float)(header->pair_choice == PAIRS_WITHIN),
         rough_log2(1 + 400 * tester->kept_deficit / (double)header_haplotypes(header)),
         rough_log2(1 + fmin(4 * tester->sample_age / age, 30)),
         rough_log2(fmin(0.02 + age * window->deviation, 100)),
         rough_log2(fmin(0.05 + age * header->mu * (double)rules->window, 300)),
         1 / sqrtf((float)window->points),
         (float)window->callable,
         recombination_in(baseline->close),
         recombination_in(baseline->near),
         recombination_in(baseline->far),
         rough_log2(fmin(1 + age * baseline->far.rho / unit, 2000)),
         (float)(1 / sqrt(1 + usual->blocks)),
         log_ratio(usual->shares[k] + least, expected),
         (float)(header->epochs > 1),
         log_ratio(usual->tmrca, unit),
         fmaxf(log_ratio(usual->near_tmrca, usual->tmrca), -1),
         rough_log2(typical),
         rough_log2(fmin(typical * pairs, 1000))},
        (float)(clade_size(figures[ages_lead(rules) + k], pairs) / scale),
        (float)(0.2 / sqrt(pairs) / scale)};
}

void window_tester_flush(struct window_tester *tester)
{
    mlp_row *outputs = tester->values + mlp_first_output(&WINDOW_NULL_NETWORK);
    if (tester->waiting)
        mlp_forward(&WINDOW_NULL_NETWORK, (const float *)scan_null, tester->values);
    for (size_t i = 0; i < tester->waiting; i++) {
        double quantiles[NULL_QUANTILES];
        null_quantiles(outputs, i, quantiles);
        *tester->places[i] =
            (float)null_surprise(quantiles, tester->statistics[i], tester->least_scales[i]);
    }
    tester->waiting = 0;
}

static void add_trial(struct window_tester *tester, const struct trial *trial, float *surprise)
{
    if (tester->observer) tester->observer(tester->context, trial);
    *surprise = 0;
    if (trial->statistic == 0) return;
    size_t lane = tester->waiting++;
    for (size_t f = 0; f < WINDOW_FEATURES; f++) tester->values[f][lane] = trial->features[f];
    tester->statistics[lane] = trial->statistic;
    tester->least_scales[lane] = trial->least_scale;
    tester->places[lane] = surprise;
    if (tester->waiting == MLP_BLOCK) window_tester_flush(tester);
}

void test_window(struct window_tester *tester, const struct window *window, const double *figures,
                 float *surprises)
{
    const struct scan_rules *rules = &tester->settings->rules;
    for (size_t g = 0; g < rules->group_count; g++, figures += group_width(rules))
        for (size_t k = 0; k < rules->age_count; k++, surprises++) {
            *surprises = NAN;
            if (!tester->settings->group_samples[g] || figures[SUM_CELLS] < FEWEST_PAIRS ||
                isnan(figures[SUM_TIME]) ||
                rules->ages[k] * tester->baseline.far.rho <
                    FEWEST_SEGMENTS * 2 * tester->header->ne)
                continue;
            struct trial trial = trial_of(tester, window, g, figures, k);
            add_trial(tester, &trial, surprises);
        }
}
