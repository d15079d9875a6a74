/* Each round expands the likelihood about the present curve, and moves to the posterior mean. */
#include "analysis/history/fit.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/history/approach.h"
#include "analysis/history/likelihood.h"
#include "stats/solve.h"

/* Rounds on a share of the tracks, and then on all. They end with a move under SETTLED, in
 * standard deviations. */
struct phase {
    double share;
    int least_rounds, most_rounds, sweeps;
    double least_evidence; /* for errors, in standard deviations */
};
enum { FEW_SWEEPS = 8 };
static const struct phase PHASES[] = {
    {0.25, 2, 12, FEW_SWEEPS, 0}, {1, 1, 6, FEW_SWEEPS, 5}, {1, 1, 1, 64, 5}};
static const double SETTLED = 0.5;
/* A fit with errors has small recent sizes, about which the expansion overstates the evidence. So
 * the evidence there, plus twice that at the best fit without errors, must come to this. */
static const double CONFIRMING_EVIDENCE = 9;
/* With a smaller share of the singletons kept, a young pair's differences come in patches, and the
 * patches without any pass for far younger segments that switch errors have cut. */
static const double LEAST_SINGLETONS = 0.25;
/* Prior standard deviations: of the log of the recombination rate over the stream's, if that was
 * given and if not; of the clustering, likewise; and of the errors, in mean TMRCAs. */
static const double GIVEN_CLUSTERING_DOUBT = 0.03, ASSUMED_CLUSTERING_DOUBT = 0.2;
static const double GIVEN_RATE_DOUBT = 0.5, ASSUMED_RATE_DOUBT = 3, ERROR_DOUBT = 0.03;

struct fit {
    struct curve *curve;
    const struct gathered *gathered;
    const struct tracks *tracks;
    struct binned_spectrum spectrum; /* without bins if it is not used */
    struct kept kept;                /* within a population */
    int threads;
    double mu_over_rec;
    double recent;              /* the generation by which one pair in a thousand has coalesced */
    double evidence[NUISANCES]; /* see evidence_of_error */
    double strongest;           /* that of the likelier error, in the latest round */
    bool without_errors;        /* they are only tested for */

    double usual[NUISANCES], doubt[NUISANCES]; /* 0 for one that is held at 0 */
    struct track_scores scores;
    struct likelihood likelihood;
    struct curve_likelihood of_sizes;
    /* The nuisances' best move if the sizes stay, and how it falls as each size rises. */
    double nuisance_move[NUISANCES], nuisance_shifts[MOST_CURVE_EPOCHS][NUISANCES];
    struct hmm_pass *pass;
};

static void expand_likelihood(struct fit *fit, double share)
{
    const struct curve *curve = fit->curve;
    double at[MOST_PARAMETERS];
    memcpy(at, curve->parameters, sizeof at);
    /* The mean rate of an uncertain epoch is above the rate of its mean log size. */
    for (uint32_t e = 0; !curve->smc.across && e < curve->smc.epochs &&
                         curve->smc.starts[e] < curve->smc.unit_tmrca;
         e++)
        at[NUISANCES + e] -= fmin(curve->posterior.covariance[e][e], 3) / 2;
    smc_make_hmm(&curve->smc, at, fit->tracks->codes_used, &fit->pass->hmm);
    smc_find_derivatives(&curve->smc, at, fit->pass);
    track_scores_find(&fit->scores, fit->pass, fit->tracks, share, fit->threads);
    memset(&fit->likelihood, 0, sizeof fit->likelihood);
    likelihood_add_tracks(&fit->likelihood, curve, &fit->scores, fit->gathered);
}

static void solve_nuisances(const struct fit *fit, double *vector)
{
    double precision[NUISANCES * NUISANCES];
    for (int p = 0; p < NUISANCES; p++) {
        for (int q = 0; q < NUISANCES; q++)
            precision[p * NUISANCES + q] = fit->likelihood.precision[p][q];
        precision[p * NUISANCES + p] += 1 / (fit->doubt[p] * fit->doubt[p] + 1e-20);
    }
    if (!solve_positive(precision, vector, NUISANCES))
        memset(vector, 0, NUISANCES * sizeof *vector);
}

static double log_size_derivative(const struct curve *curve, uint32_t epoch)
{
    return curve->smc.across ? -2 / (1 + curve_level(curve, epoch)) : 1;
}

/* The likelihood of the log sizes, less the baseline, with the nuisances integrated out. */
static void integrate_nuisances(struct fit *fit)
{
    const struct likelihood *all = &fit->likelihood;
    const struct curve *curve = fit->curve;
    struct curve_likelihood *own = &fit->of_sizes;
    own->epochs = curve->smc.epochs;
    for (int p = 0; p < NUISANCES; p++)
        fit->nuisance_move[p] = all->pull[p] - (curve->parameters[p] - fit->usual[p]) /
                                                   (fit->doubt[p] * fit->doubt[p] + 1e-20);
    solve_nuisances(fit, fit->nuisance_move);
    for (uint32_t e = 0; e < own->epochs; e++) {
        memcpy(fit->nuisance_shifts[e], all->precision[NUISANCES + e], sizeof fit->nuisance_move);
        solve_nuisances(fit, fit->nuisance_shifts[e]);
    }
    for (uint32_t e = 0; e < own->epochs; e++) {
        const double *row = all->precision[NUISANCES + e];
        own->pull[e] = all->pull[NUISANCES + e];
        for (int p = 0; p < NUISANCES; p++) own->pull[e] -= row[p] * fit->nuisance_move[p];
        for (uint32_t other = 0; other < own->epochs; other++) {
            double precision = row[NUISANCES + other];
            for (int p = 0; p < NUISANCES; p++)
                precision -= row[p] * fit->nuisance_shifts[other][p];
            own->precision[e][other] =
                precision * log_size_derivative(curve, e) * log_size_derivative(curve, other);
        }
        own->pull[e] *= log_size_derivative(curve, e);
        for (uint32_t other = 0; other < own->epochs; other++)
            own->pull[e] += own->precision[e][other] * curve_level(curve, other);
    }
}

static void find_move(struct fit *fit, int sweeps, double *move)
{
    struct curve *curve = fit->curve;
    integrate_nuisances(fit);
    changes_posterior(&curve->posterior, &fit->of_sizes, curve->smc.across, sweeps);
    memcpy(move, fit->nuisance_move, sizeof fit->nuisance_move);
    for (uint32_t e = 0; e < curve->smc.epochs; e++) {
        move[NUISANCES + e] = curve_estimate(curve, e).size - curve->parameters[NUISANCES + e];
        for (int p = 0; p < NUISANCES; p++)
            move[p] -= fit->nuisance_shifts[e][p] * move[NUISANCES + e];
    }
}

/* By how many standard deviations an error is above 0, after the move. */
static double evidence_of_error(const struct fit *fit, int error, const double *move)
{
    const struct curve *curve = fit->curve;
    double own[NUISANCES] = {0};
    own[error] = 1;
    solve_nuisances(fit, own);
    double variance = own[error];
    for (uint32_t e = 0; e < curve->smc.epochs; e++)
        for (uint32_t other = 0; other < curve->smc.epochs; other++)
            variance += fit->nuisance_shifts[e][error] * curve->posterior.covariance[e][other] *
                        fit->nuisance_shifts[other][error];
    return (curve->parameters[error] + move[error]) / sqrt(variance);
}

/* Errors look much like a lack of recent coalescence, so they are allowed only on evidence. */
static void choose_errors_and_move(struct fit *fit, const struct phase *phase, double *move)
{
    const struct curve *curve = fit->curve;
    if (curve->smc.across) {
        find_move(fit, phase->sweeps, move);
        return;
    }
    fit->doubt[GENOTYPE_ERROR] = ERROR_DOUBT * curve->smc.unit_tmrca;
    fit->doubt[SWITCH_ERROR] = curve->own_pairs ? 0 : fit->doubt[GENOTYPE_ERROR] * fit->mu_over_rec;
    for (fit->strongest = 0;;) {
        find_move(fit, FEW_SWEEPS, move);
        double *evidence = fit->evidence;
        evidence[SWITCH_ERROR] = evidence[GENOTYPE_ERROR] = 0;
        for (int error = SWITCH_ERROR; error <= GENOTYPE_ERROR; error++)
            if (fit->doubt[error] > 0) evidence[error] = evidence_of_error(fit, error, move);
        int weaker =
            evidence[SWITCH_ERROR] < evidence[GENOTYPE_ERROR] ? SWITCH_ERROR : GENOTYPE_ERROR;
        if (evidence[weaker] < 0) {
            fit->doubt[weaker] = 0;
            continue;
        }
        if (fit->doubt[SWITCH_ERROR] + fit->doubt[GENOTYPE_ERROR] == 0) break;
        fit->strongest = fmax(evidence[SWITCH_ERROR], evidence[GENOTYPE_ERROR]);
        if (fit->strongest >= phase->least_evidence && !fit->without_errors) break;
        fit->doubt[SWITCH_ERROR] = fit->doubt[GENOTYPE_ERROR] = 0;
    }
    if (phase->sweeps > FEW_SWEEPS) find_move(fit, phase->sweeps, move);
}

/* The expansion holds only so far. Returns how many times too long the move is, or 1; and sets
 * `squares` to its mean square in standard deviations. */
static double judge_move(const struct fit *fit, const double *move, double *squares)
{
    const struct curve *curve = fit->curve;
    double excess = fmax(fabs(move[LOG_RECOMBINATION]), 1);
    *squares = 0;
    for (uint32_t e = 0; e < curve->smc.epochs; e++) {
        double deviation = sqrt(curve->posterior.covariance[e][e]), own = move[NUISANCES + e];
        if (curve->smc.across) own = (1 + curve_level(curve, e)) * expm1(-own / 2);
        double allowed = curve->smc.across ? 0.5 : fmin(fmax(2 * deviation, 1), 2);
        excess = fmax(excess, fabs(own) / allowed);
        *squares += pow(own / deviation, 2) / curve->smc.epochs;
    }
    for (int error = SWITCH_ERROR; error <= GENOTYPE_ERROR; error++) {
        double now = curve->parameters[error], share = move[error] / (now + move[error]);
        excess = fmax(excess, move[error] / (2 * now + fit->recent));
        if (fit->doubt[error] > 0)
            *squares = fmax(*squares, pow(share * fit->evidence[error], 2) / 4);
        else if (now > 0 && !curve->smc.across)
            *squares = INFINITY; /* it is on its way out */
    }
    return excess;
}

/* Returns the root mean square of the move, in standard deviations. */
static double take_round(struct fit *fit, const struct phase *phase)
{
    struct curve *curve = fit->curve;
    double move[MOST_PARAMETERS], squares, *parameters = curve->parameters;
    if (fit->kept.count) curve_find_visible(curve, &fit->spectrum.lineages, fit->kept);
    expand_likelihood(fit, phase->share);
    if (fit->spectrum.count) {
        find_move(fit, FEW_SWEEPS, move);
        double rho = population_scaled(curve->smc.unit_tmrca / 2,
                                       curve->morgans * exp(parameters[LOG_RECOMBINATION]));
        likelihood_add_spectrum(&fit->likelihood, curve, &fit->spectrum, rho);
    }
    choose_errors_and_move(fit, phase, move);
    double excess = judge_move(fit, move, &squares);
    for (uint32_t p = 0; p < smc_parameters(&curve->smc); p++) parameters[p] += move[p] / excess;
    for (int error = SWITCH_ERROR; error <= GENOTYPE_ERROR; error++) {
        bool stays = fit->doubt[error] > 0 || excess > 1 || curve->smc.across;
        parameters[error] = stays ? fmax(parameters[error], 0) : 0;
    }
    return sqrt(squares);
}

/* What the likelihood gains by an epoch, if those from `first` to before `end` all move as one. It
 * is at one end of them. */
static double added_precision(const struct fit *fit, const double *gains, uint32_t epoch,
                              uint32_t first, uint32_t end)
{
    double sum = 0;
    for (uint32_t e = first; e < end; e++)
        sum += (e == epoch ? 1 : 2) * fit->of_sizes.precision[epoch][e] * gains[epoch] * gains[e];
    return sum;
}

/* From where the sizes before it, all taken as one, are known to a factor of e; and likewise at the
 * other end. A large recent size is told by what is not seen, which its precision understates.
 * The first row must itself be known to a factor of e. */
static void find_span(const struct fit *fit)
{
    struct curve *curve = fit->curve;
    uint32_t epochs = curve->smc.epochs, first = 0, last = epochs - 1;
    double recent[MOST_CURVE_EPOCHS] = {0}, old[MOST_CURVE_EPOCHS] = {0}, known = 0;
    for (uint32_t e = 0; e < epochs; e++) {
        old[e] = curve->smc.across ? 0.5 : 1;
        recent[e] = curve->smc.across ? 0.5 : exp(fmax(curve->posterior.mean[e], 0) / 2);
    }
    while (first < last && (known += added_precision(fit, recent, first, 0, first + 1)) < 1)
        first++;
    known = 0;
    while (first < last && (known += added_precision(fit, old, last, last, epochs)) < 1) last--;
    while (!curve->smc.across && 2 * first < last && curve->posterior.covariance[first][first] > 1)
        first++;
    curve->first = first;
    curve->end = last + 1;
}

/* Across populations, the nuisances stay as those found them. */
static void start_nuisances(struct fit *fit)
{
    struct curve *curve = fit->curve;
    const struct header *header = fit->gathered->header;
    struct epoch epochs[MOST_CURVE_EPOCHS];
    struct clock clock = {.sizes = smc_sizes(&curve->smc, curve->parameters, epochs)};
    fit->recent = clock_generations(&clock, 1e-3);
    fit->mu_over_rec =
        fmin(fit->gathered->groups[0].spectrum.mutations / (curve->morgans + 1e-30), 30);
    if (curve->smc.across) {
        memcpy(fit->usual, curve->parameters, sizeof fit->usual);
        return;
    }
    bool assumed = header->assumptions & ASSUMED_RECOMBINATION;
    fit->doubt[LOG_RECOMBINATION] = assumed ? ASSUMED_RATE_DOUBT : GIVEN_RATE_DOUBT;
    fit->doubt[CLUSTERING] = assumed ? ASSUMED_CLUSTERING_DOUBT : GIVEN_CLUSTERING_DOUBT;
    if (assumed) curve->parameters[LOG_RECOMBINATION] = log(header->mu / 4 / DEFAULT_REC);
    if (fit->without_errors) return;
    for (int error = SWITCH_ERROR + curve->own_pairs; error <= GENOTYPE_ERROR; error++)
        fit->doubt[error] = curve->parameters[error] = 0.3 * fit->recent;
}

/* Returns the evidence for errors. */
static double fit_afresh(struct curve *curves, uint32_t number, const struct gathered *gathered,
                         int threads, bool without_errors)
{
    enum { CELLS_PER_OCTAVE = 6 };
    struct fit *fit = NEW(struct fit, 1);
    fit->without_errors = without_errors;
    struct curve *curve = fit->curve = &curves[number];
    fit->gathered = gathered;
    fit->tracks = &gathered->pairings[number].tracks;
    fit->threads = threads;
    fit->pass = xaligned(1, sizeof *fit->pass);
    if (number < gathered->group_count) {
        const struct group *group = &gathered->groups[number];
        fit->kept = group_kept(group);
        fit->without_errors |= kept_share(fit->kept, 1) < LEAST_SINGLETONS;
        binned_spectrum_init(&fit->spectrum, &group->spectrum, fit->kept, CELLS_PER_OCTAVE);
    }
    curve_start(curves, number, gathered, &fit->spectrum.lineages);
    start_nuisances(fit);
    curve_approach(curve, fit->tracks, fit->pass, &fit->scores, threads);
    for (const struct phase *phase = PHASES; phase < PHASES + COUNT_OF(PHASES); phase++)
        for (int round = 1; round <= phase->most_rounds; round++) {
            if (phase == PHASES) smc_place_states(&curve->smc, curve->parameters);
            double settled = phase == PHASES ? SETTLED : 2 * SETTLED;
            if (take_round(fit, phase) < settled && round >= phase->least_rounds) break;
        }
    find_span(fit);
    binned_spectrum_free(&fit->spectrum);
    double evidence = fit->strongest;
    FREE_ALL(fit->pass, fit);
    return evidence;
}

void curve_fit(struct curve *curves, uint32_t number, const struct gathered *gathered, int threads)
{
    struct curve *curve = &curves[number];
    double evidence = fit_afresh(curves, number, gathered, threads, false);
    bool has_errors = curve->parameters[SWITCH_ERROR] + curve->parameters[GENOTYPE_ERROR] > 0;
    if (curve->smc.across || !has_errors || evidence >= CONFIRMING_EVIDENCE) return;
    struct curve *with_errors = memcpy(NEW(struct curve, 1), curve, sizeof *curve);
    evidence += 2 * fit_afresh(curves, number, gathered, threads, true);
    if (evidence >= CONFIRMING_EVIDENCE) *curve = *with_errors;
    free(with_errors);
}
