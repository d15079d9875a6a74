#include "analysis/history/likelihood.h"

#include <math.h>
#include <stdlib.h>

#include "stats/solve.h"

/* The scores of a state's epochs are added up, since the tracks hardly tell them apart. */
enum { MOMENTS = NUISANCES + STATES };
/* The correlation of two pairs' scores rises to the first of these, and is halfway at the second,
 * in coalescent time. Blocks then correct it, and it counts for as many as the third. */
static const double SHARED_GENEALOGY = 0.3, SHARED_FROM = 0.7, TRUSTED_AS_BLOCKS = 8;
static const double SMOOTHING_STATES = 3, RIDGE = 0.02, CAUTION = 1.4;
static const double STATE_MISFIT = 0.02; /* in a state's rate, whatever the amount of data */

struct moments {
    uint32_t parameters, of[MOST_PARAMETERS]; /* the moment that each one's score goes into */
    struct measurement sums[MOMENTS];
    double factor[MOMENTS * MOMENTS]; /* of their covariance if tracks were independent */
    double own_share[MOMENTS];        /* of a whitened moment's variance, what is not the ridge */
    double dispersion[MOMENTS];       /* its variance over that */
};

/* The errors come last, so that the other moments do not depend on theirs. */
static void sum_moments(struct moments *moments, const struct smc *smc,
                        const struct track_scores *scores)
{
    moments->parameters = smc_parameters(smc);
    for (uint32_t p = 0; p < NUISANCES; p++)
        moments->of[p] = p == LOG_RECOMBINATION ? 0 : STATES + p;
    for (uint32_t i = 0; i < STATES; i++)
        for (uint32_t e = smc->first_epoch[i]; e < smc->first_epoch[i + 1]; e++)
            moments->of[NUISANCES + e] = 1 + i;
    for (uint32_t p = 0; p < moments->parameters; p++) {
        struct measurement *sum = &moments->sums[moments->of[p]];
        sum->residual += scores->total[p];
        /* Coalescences that the curve all but rules out would pull without adding information. */
        double unseen = p >= NUISANCES ? fmax(scores->total[p], 0) : 0;
        double age = p >= NUISANCES ? smc->starts[p - NUISANCES] / smc->unit_tmrca : 0;
        double weight =
            fmin(scores->least_weight + 4 * age * age, 2 * scores->weight / scores->tracks);
        sum->derivatives[p] += unseen;
        moments->factor[(size_t)moments->of[p] * (MOMENTS + 1)] += unseen * weight;
        for (uint32_t q = 0; q < moments->parameters; q++) {
            sum->derivatives[q] += scores->information[p][q];
            moments->factor[moments->of[p] * MOMENTS + moments->of[q]] += scores->scatter[p][q];
        }
    }
}

/* Tracks of one window share its genealogy, and the more so the older the time. */
static void expect_dispersion(struct moments *moments, const struct curve *curve)
{
    struct epoch epochs[MOST_CURVE_EPOCHS];
    struct clock clock = {.sizes = smc_sizes(&curve->smc, curve->parameters, epochs)};
    double information[MOMENTS] = {0};
    for (uint32_t p = 0; p < moments->parameters; p++)
        information[moments->of[p]] += moments->sums[moments->of[p]].derivatives[p];
    for (uint32_t m = 0; m < MOMENTS; m++) {
        double time = m > STATES + 1 ? 0 : 1, scatter = moments->factor[m * MOMENTS + m];
        if (m && m <= STATES)
            time = clock_coalescent_time(
                &clock, epochs[MIN(curve->smc.first_epoch[m], curve->smc.epochs - 1)].generation);
        double others = scatter > 0 ? fmax(information[m] / scatter - 1, 0) : 0;
        moments->dispersion[m] = 1 + others * SHARED_GENEALOGY * time / (time + SHARED_FROM);
    }
}

static bool factorise_scatter(struct moments *moments)
{
    double ridges[MOMENTS];
    for (size_t m = 0; m < MOMENTS; m++) {
        double *diagonal = &moments->factor[m * MOMENTS + m];
        *diagonal += ridges[m] = RIDGE * fabs(*diagonal) + 1e-30;
        moments->own_share[m] = 1;
    }
    if (!cholesky_factorise(moments->factor, MOMENTS)) return false;
    for (size_t k = 0; k < MOMENTS; k++) {
        double column[MOMENTS] = {0};
        column[k] = sqrt(ridges[k]);
        cholesky_forward(moments->factor, column, MOMENTS);
        for (size_t m = 0; m < MOMENTS; m++) moments->own_share[m] -= column[m] * column[m];
    }
    return true;
}

static void correct_dispersion(struct moments *moments, const struct track_scores *scores,
                               const struct gathered *gathered)
{
    double seen[MOMENTS] = {0}, steps = 0, blocks = gathered->blocks;
    for (uint32_t b = 0; b < gathered->blocks; b++) steps += gathered->block_steps[b];
    for (uint32_t b = 0; b < gathered->blocks; b++) {
        double sums[MOMENTS] = {0}, share = gathered->block_steps[b] / steps;
        for (uint32_t p = 0; p < moments->parameters; p++)
            sums[moments->of[p]] += scores->of_block[b][p] - share * scores->total[p];
        cholesky_forward(moments->factor, sums, MOMENTS);
        for (size_t m = 0; m < MOMENTS; m++) seen[m] += sums[m] * sums[m] / moments->dispersion[m];
    }
    for (int m = 0; m < MOMENTS; m++) {
        double near_seen = 0, near_expected = 1e-9;
        for (int other = 0; other < MOMENTS; other++) {
            if (other != m && (!m || !other || MAX(m, other) > STATES)) continue;
            double closeness = exp(-0.5 * pow((other - m) / SMOOTHING_STATES, 2));
            near_seen += closeness * seen[other];
            near_expected += closeness * fmax(moments->own_share[other], 0);
        }
        double trusted = TRUSTED_AS_BLOCKS;
        double excess = (blocks * near_seen / near_expected + trusted) / (blocks - 1 + trusted);
        moments->dispersion[m] = fmax(moments->dispersion[m] * excess, 1);
    }
}

void likelihood_add_tracks(struct likelihood *likelihood, const struct curve *curve,
                           const struct track_scores *scores, const struct gathered *gathered)
{
    struct moments *moments = NEW(struct moments, 1);
    sum_moments(moments, &curve->smc, scores);
    expect_dispersion(moments, curve);
    if (factorise_scatter(moments)) {
        correct_dispersion(moments, scores, gathered);
        measurements_whiten(moments->sums, moments->factor, MOMENTS);
        for (uint32_t m = 0; m < MOMENTS; m++) {
            double misfit = 0;
            for (uint32_t p = NUISANCES; p < moments->parameters; p++)
                if (moments->of[p] == m) misfit += STATE_MISFIT * moments->sums[m].derivatives[p];
            likelihood_add(likelihood, &moments->sums[m],
                           CAUTION * moments->dispersion[m] + misfit * misfit, moments->parameters);
        }
    }
    free(moments);
}
