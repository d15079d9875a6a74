#include "analysis/history/likelihood.h"

#include <math.h>
#include <stdlib.h>

#include "stats/solve.h"

/* How far migration may bend the spectrum, at a frequency of 1. */
static const double SPECTRUM_BEND = 0.3;
/* How far the model may miss at any frequency: the least that is tried, and how many doublings. */
static const double LEAST_MISFIT = 0.02;
enum { MISFITS = 6 };

static void log_expected_sites(const struct smc *smc, const double *parameters,
                               const struct binned_spectrum *spectrum, double *logs)
{
    struct epoch epochs[MOST_CURVE_EPOCHS];
    struct clock clock = {.sizes = smc_sizes(smc, parameters, epochs)};
    const double *edges = spectrum->lineages.edges;
    double before = 0;
    memset(logs, 0, spectrum->count * sizeof *logs);
    for (uint32_t c = 0; c < spectrum->lineages.cells; c++) {
        double generation = clock_generations(&clock, edges[c + 1]);
        double size = (generation - before) / (2 * (edges[c + 1] - edges[c]));
        for (uint32_t b = 0; b < spectrum->count; b++)
            logs[b] += spectrum->bins[b].branches[c] * size;
        before = generation;
    }
    for (uint32_t b = 0; b < spectrum->count; b++) logs[b] = log(logs[b] + 0.5);
}

static void measure_spectrum(struct measurement *measurements, const struct curve *curve,
                             const struct binned_spectrum *spectrum)
{
    const double nudge = 1e-4;
    double here[MOST_SPECTRUM_BINS], there[MOST_SPECTRUM_BINS], nudged[MOST_PARAMETERS];
    log_expected_sites(&curve->smc, curve->parameters, spectrum, here);
    for (uint32_t b = 0; b < spectrum->count; b++)
        measurements[b].residual = log(spectrum->bins[b].sites + 0.5) - here[b];
    for (uint32_t p = NUISANCES; p < smc_parameters(&curve->smc); p++) {
        memcpy(nudged, curve->parameters, sizeof nudged);
        nudged[p] += nudge;
        log_expected_sites(&curve->smc, nudged, spectrum, there);
        for (uint32_t b = 0; b < spectrum->count; b++)
            measurements[b].derivatives[p] = (there[b] - here[b]) / nudge;
    }
}

/* The lower triangle of the covariance of the bins' errors, if the model misses by about `misfit`.
 */
static void spectrum_errors(double *covariance, const struct binned_spectrum *spectrum, double rho,
                            double misfit)
{
    for (uint32_t b = 0; b < spectrum->count; b++) {
        double *row = covariance + (size_t)b * spectrum->count;
        for (uint32_t other = 0; other <= b; other++) {
            double x = spectrum->bins[b].fewest, y = spectrum->bins[other].fewest;
            double bend =
                SPECTRUM_BEND * SPECTRUM_BEND * sqrt(x * y) / spectrum->lineages.haplotypes;
            row[other] = (misfit * misfit + bend) * exp(-0.5 * pow(log(x / y), 2));
        }
        row[b] += spectrum_dispersion(spectrum, b, rho) / (spectrum->bins[b].sites + 0.5);
    }
}

/* The misfit that best explains how far the spectrum is from what the tracks alone predict. */
static double judge_misfit(const struct measurement *measurements, const struct curve *curve,
                           const struct binned_spectrum *spectrum, double rho)
{
    size_t count = spectrum->count;
    double *predictive = NEW(double, count *count), *covariance = NEW(double, count *count);
    double misses[MOST_SPECTRUM_BINS];
    for (size_t b = 0; b < count; b++) {
        const double *derivatives = measurements[b].derivatives + NUISANCES;
        misses[b] = measurements[b].residual;
        for (uint32_t e = 0; e < curve->smc.epochs; e++) {
            double along = 0;
            misses[b] -= derivatives[e] * (curve->posterior.mean[e] - curve_level(curve, e));
            for (uint32_t f = 0; f < curve->smc.epochs; f++)
                along += curve->posterior.covariance[e][f] * derivatives[f];
            for (size_t other = 0; other <= b; other++)
                predictive[b * count + other] +=
                    along * measurements[other].derivatives[NUISANCES + e];
        }
    }
    double weights = 0, sum = 0, best = -INFINITY;
    for (int doublings = 0; doublings < MISFITS; doublings++) {
        double misfit = ldexp(LEAST_MISFIT, doublings);
        double whitened[MOST_SPECTRUM_BINS], evidence = 0;
        spectrum_errors(covariance, spectrum, rho, misfit);
        for (size_t i = 0; i < count * count; i++) covariance[i] += predictive[i];
        if (!cholesky_factorise(covariance, count)) continue;
        memcpy(whitened, misses, sizeof misses);
        cholesky_forward(covariance, whitened, count);
        for (size_t b = 0; b < count; b++)
            evidence -= whitened[b] * whitened[b] / 2 + log(covariance[b * count + b]);
        double kept = exp(fmin(best - evidence, 0)), weight = exp(fmin(evidence - best, 0));
        best = fmax(best, evidence);
        weights = weights * kept + weight;
        sum = sum * kept + weight * log(misfit);
    }
    FREE_ALL(predictive, covariance);
    return weights > 0 ? exp(sum / weights) : 1;
}

void likelihood_add_spectrum(struct likelihood *likelihood, const struct curve *curve,
                             const struct binned_spectrum *spectrum, double rho)
{
    size_t count = spectrum->count;
    struct measurement *measurements = NEW(struct measurement, count);
    double *covariance = NEW(double, count *count);
    measure_spectrum(measurements, curve, spectrum);
    double misfit = judge_misfit(measurements, curve, spectrum, rho);
    spectrum_errors(covariance, spectrum, rho, misfit);
    if (cholesky_factorise(covariance, count)) {
        measurements_whiten(measurements, covariance, count);
        for (uint32_t b = 0; b < count; b++)
            likelihood_add(likelihood, &measurements[b], 1, smc_parameters(&curve->smc));
    }
    FREE_ALL(measurements, covariance);
}
