/* As in EM, each state is given the share of the steps that the tracks are expected to spend in it,
 * and the recombination rate is set to give as many moves. */
#include "analysis/history/approach.h"

#include <math.h>

enum { MOST_ROUNDS = 12, MOVES = STATES, COUNTS };
static const double ROUND_COST = 5e5, NEAR_ENOUGH = 0.05, LONGEST_MOVE = 2;

static void count_instead_of_scoring(struct hmm_pass *pass)
{
    memset(pass->derivatives, 0, sizeof pass->derivatives);
    pass->parameters = COUNTS;
    for (int i = 0; i < STATES; i++) {
        pass->derivatives[i][STAYS][i] = pass->derivatives[i][LAST][i] = 1;
        pass->derivatives[i][LEAVES_DOWN][i] = pass->derivatives[MOVES][LEAVES_DOWN][i] = 1;
        pass->derivatives[i][LEAVES_UP][i] = pass->derivatives[MOVES][LEAVES_UP][i] = 1;
    }
}

static double limited(double move)
{
    return fmin(fmax(move, -LONGEST_MOVE), LONGEST_MOVE);
}

/* Returns the mean move over the pairs. A state's old share counts for as much as one segment. */
static double move_sizes(struct curve *curve, const struct hmm *hmm,
                         const struct track_scores *scores)
{
    double seen_older = scores->total[STATES - 1], expected_older = hmm->start[STATES - 1];
    double moves[STATES], mean = 0;
    for (int i = STATES - 2; i >= 0; i--) {
        double segment = fmin(scores->weight / (1 - hmm->stay[i] + 1e-9), scores->steps);
        segment /= scores->tracks;
        double expected = hmm->start[i], seen = scores->total[i];
        double hazard = log1p(expected / expected_older), at_risk = seen + seen_older + segment;
        double wanted = -log1p(-fmin(seen / at_risk, 0.99));
        double doubt = -log1p(-fmin(segment / at_risk, 0.99));
        moves[i] = limited(log((hazard + doubt) / (wanted + doubt)));
        mean += fabs(moves[i]) * (expected + seen / scores->steps) / 2;
        seen_older += seen;
        expected_older += expected;
    }
    moves[STATES - 1] = moves[STATES - 2];
    for (int i = 0; i < STATES; i++) {
        double smoothed = (moves[MAX(i - 1, 0)] + 2 * moves[i] + moves[MIN(i + 1, STATES - 1)]) / 4;
        for (uint32_t e = curve->smc.first_epoch[i]; e < curve->smc.first_epoch[i + 1]; e++)
            curve->parameters[NUISANCES + e] += smoothed;
    }
    return mean;
}

static double move_recombination(struct curve *curve, const struct track_scores *scores)
{
    double doubt = scores->weight / scores->tracks;
    double expected = smc_moves(&curve->smc, curve->parameters) * (scores->steps - scores->weight);
    double move = limited(log((scores->total[MOVES] + doubt) / (expected + doubt)));
    curve->parameters[LOG_RECOMBINATION] += move;
    return fabs(move);
}

void curve_approach(struct curve *curve, const struct tracks *tracks, struct hmm_pass *pass,
                    struct track_scores *scores, int threads)
{
    count_instead_of_scoring(pass);
    double moved = INFINITY;
    for (int round = 0; round < MOST_ROUNDS && moved > NEAR_ENOUGH; round++) {
        smc_make_hmm(&curve->smc, curve->parameters, tracks->codes_used, &pass->hmm);
        track_scores_find(scores, pass, tracks, fmin(ROUND_COST / tracks->cost, 1), threads);
        moved = move_sizes(curve, &pass->hmm, scores);
        if (!curve->smc.across) moved = fmax(moved, move_recombination(curve, scores));
        smc_place_states(&curve->smc, curve->parameters);
    }
}
