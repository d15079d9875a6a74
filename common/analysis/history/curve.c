#include "analysis/history/curve.h"

#include <math.h>
#include <stdlib.h>

#include "popgen/spectrum_fit.h"

/* The span of the epochs, in mean TMRCAs. It starts at generation 1 if that is between the first
 * two. */
static const double EARLIEST_START = 2e-5, LATEST_START = 1e-3, LAST_START = 30;

/* In log size, what no amount of data removes: migration, for one, is not in the model. */
static const double MODEL_MISFIT = 0.03;

static void place_epochs(struct smc *smc, double mean_tmrca)
{
    double first = fmin(fmax(EARLIEST_START * mean_tmrca, 1), LATEST_START * mean_tmrca);
    double power = floor(EPOCHS_A_DECADE * log10(first));
    for (smc->epochs = 1; smc->starts[smc->epochs - 1] < LAST_START * mean_tmrca; power++)
        smc->starts[smc->epochs++] = pow(10, power / EPOCHS_A_DECADE);
}

static double epoch_middle(const struct smc *smc, uint32_t epoch)
{
    return (smc->starts[epoch] + smc->starts[MIN(epoch + 1, smc->epochs - 1)]) / 2;
}

double curve_log_size(const struct curve *curve, double generation)
{
    uint32_t epoch = curve->smc.epochs - 1;
    while (epoch && curve->age + curve->smc.starts[epoch] > generation) epoch--;
    return curve->parameters[NUISANCES + epoch];
}

double curve_level(const struct curve *curve, uint32_t epoch)
{
    double excess = curve->parameters[NUISANCES + epoch] - curve->baseline[epoch];
    return curve->smc.across ? expm1(-excess / 2) : excess;
}

struct log_sizes curve_estimate(const struct curve *curve, uint32_t epoch)
{
    const double least = 0.01;
    double mean = curve->posterior.mean[epoch], baseline = curve->baseline[epoch];
    double deviation = sqrt(fmax(curve->posterior.covariance[epoch][epoch], 0));
    double reach =
        BAND_DEVIATIONS * hypot(deviation, curve->smc.across ? MODEL_MISFIT / 2 : MODEL_MISFIT);
    if (!curve->smc.across)
        return (struct log_sizes){baseline + mean, baseline + mean - reach,
                                  baseline + mean + reach};
    double root = fmax(1 + mean, 0);
    return (struct log_sizes){baseline - 2 * log(fmax(hypot(root, deviation), least)),
                              baseline - 2 * log(fmax(root + reach, least)),
                              root > reach + least / 10 ? baseline - 2 * log(root - reach)
                                                        : INFINITY};
}

/* Add the branches of both frequencies that have this minor count. */
static void add_folded(const struct lineages *lineages, uint32_t fewest, uint32_t most,
                       double weight, double *by_cell)
{
    uint32_t n = lineages->haplotypes;
    lineages_add_branches(lineages, fewest, most, weight, by_cell);
    if (n - fewest > most)
        lineages_add_branches(lineages, MAX(n - most, most + 1), n - fewest, weight, by_cell);
}

void curve_find_visible(struct curve *curve, const struct lineages *lineages, struct kept kept)
{
    struct smc *smc = &curve->smc;
    double *all = NEW(double, lineages->cells), *seen = NEW(double, lineages->cells);
    uint32_t n = lineages->haplotypes;
    for (uint32_t fewest = 1, most; kept.count && fewest <= n / 2; fewest = most + 1) {
        most = MIN(fewest + fewest / 8, n / 2);
        double count = (fewest + most) / 2.0, pairs_parted = count * (n - count);
        add_folded(lineages, fewest, most, pairs_parted, all);
        add_folded(lineages, fewest, most, pairs_parted * kept_share(kept, count), seen);
    }
    struct epoch epochs[MOST_CURVE_EPOCHS];
    struct clock clock = {.sizes = smc_sizes(smc, curve->parameters, epochs)};
    for (uint32_t e = 0, cell = 0; e < smc->epochs; e++) {
        double time = clock_coalescent_time(&clock, epoch_middle(smc, e));
        while (cell + 1 < lineages->cells && lineages->edges[cell + 1] < fmin(time, 4)) cell++;
        smc->visible[e] = all[cell] > 0 ? fmax(seen[cell] / all[cell], 1e-3) : 1;
    }
    FREE_ALL(all, seen);
}

static void start_within(struct curve *curve, const struct group *group,
                         const struct lineages *lineages)
{
    struct kept kept = group_kept(group);
    uint32_t count, at = 0;
    struct epoch *epochs = spectrum_fit(&group->spectrum, kept, group->differences, &count);
    for (uint32_t e = 0; e < curve->smc.epochs; e++) {
        while (at + 1 < count && epochs[at + 1].generation <= epoch_middle(&curve->smc, e)) at++;
        curve->parameters[NUISANCES + e] = log(epochs[at].size);
    }
    for (uint32_t e = 0; e < curve->smc.epochs; e++)
        curve->baseline[e] = log(curve->smc.unit_tmrca / 2);
    free(epochs);
    struct epoch own[MOST_CURVE_EPOCHS];
    struct clock clock = {.sizes = smc_sizes(&curve->smc, curve->parameters, own)};
    curve->smc.error_time =
        curve->own_pairs ? INFINITY : clock_generations(&clock, 2.0 / group->spectrum.haplotypes);
    curve_find_visible(curve, lineages, kept);
}

static void start_across(struct curve *curve, const struct curve *a, const struct curve *b)
{
    struct smc *smc = &curve->smc;
    smc->across = true;
    smc->error_time = sqrt(a->smc.error_time * b->smc.error_time);
    smc->age_gap = fabs(a->age - b->age);
    for (uint32_t e = 0; e < smc->epochs; e++) {
        double generation = curve->age + epoch_middle(smc, e);
        smc->own_rates[0][e] = 0.5 / exp(curve_log_size(a->age < b->age ? a : b, generation));
        smc->own_rates[1][e] = 0.5 / exp(curve_log_size(a->age < b->age ? b : a, generation));
        smc->visible[e] = (a->smc.visible[e] + b->smc.visible[e]) / 2;
        curve->baseline[e] = -log(smc->own_rates[0][e] + smc->own_rates[1][e]);
        curve->parameters[NUISANCES + e] = curve->baseline[e];
    }
    for (int p = 0; p < NUISANCES; p++)
        curve->parameters[p] = (a->parameters[p] + b->parameters[p]) / 2;
}

void curve_start(struct curve *curves, uint32_t number, const struct gathered *gathered,
                 const struct lineages *lineages)
{
    const struct pairing *pairing = &gathered->pairings[number];
    const struct group *a = &gathered->groups[pairing->a], *b = &gathered->groups[pairing->b];
    struct curve *curve = &curves[number];
    *curve = (struct curve){
        .names = {a->name, b->name},
        .age = fmax(a->age, b->age),
        .morgans = a->spectrum.morgans,
        .own_pairs =
            gathered->header->pair_choice == PAIRS_WITHIN || (a == b && a->sample_count == 1),
        .smc = {.step_morgans = gathered->step_morgans, .unit_tmrca = 2 * gathered->header->ne}};
    place_epochs(&curve->smc, curve->smc.unit_tmrca);
    if (a == b)
        start_within(curve, a, lineages);
    else
        start_across(curve, &curves[pairing->a], &curves[pairing->b]);
    smc_place_states(&curve->smc, curve->parameters);
}
