/* Along the genome, a TMRCA moves from state i to a younger state j at a rate that depends on j
 * alone. The process is reversible, which gives the rates to older states. */
#include "analysis/history/smc.h"

#include <math.h>

/* The oldest state holds about this share of the pairs. */
static const double OLDEST_SHARE = 0.002, STATE_DENSITY_POWER = 0.1;
/* Recombinations cluster within a step, so fewer moves to old states are seen than there are. The
 * rate of entering a state falls as this power of its time, from this share of the mean TMRCA on.
 */
static const double USUAL_CLUSTERING = 0.06, CLUSTERING_ONSET = 0.03;
/* No step makes a state less likely than this, against the likeliest. It keeps floats normal. */
static const double LEAST_EMISSION = 1e-8, LEAST_SHARE = 1e-12;

struct states {
    double share[STATES];   /* of the pairs */
    double entry[STATES];   /* the rate for each step at which older states move to it */
    double mutated[STATES]; /* the expected differences for each unit of exposure */
};

struct transitions {
    double stay[STATES], down_from[STATES], down_to[STATES];
};

struct sizes smc_sizes(const struct smc *smc, const double *parameters, struct epoch *epochs)
{
    for (uint32_t e = 0; e < smc->epochs; e++)
        epochs[e] = (struct epoch){smc->starts[e], exp(parameters[NUISANCES + e])};
    return (struct sizes){epochs, smc->epochs};
}

static double epoch_length(const struct smc *smc, uint32_t epoch)
{
    return epoch + 1 < smc->epochs ? smc->starts[epoch + 1] - smc->starts[epoch] : INFINITY;
}

void smc_place_states(struct smc *smc, const double *parameters)
{
    double before[MOST_CURVE_EPOCHS + 1] = {0}, apart = 1;
    uint32_t last = 0;
    for (; last + 1 < smc->epochs && (apart > OLDEST_SHARE || last < STATES - 1); last++) {
        double joining = -expm1(-epoch_length(smc, last) / 2 / exp(parameters[NUISANCES + last]));
        before[last + 1] = before[last] + pow(apart * joining, STATE_DENSITY_POWER);
        apart *= 1 - joining;
    }
    smc->first_epoch[0] = 0;
    for (uint32_t state = 1, epoch = 0; state < STATES; state++) {
        uint32_t states_left = STATES - state;
        double wanted = before[epoch] + (before[last] - before[epoch]) / states_left;
        for (epoch++;
             epoch + states_left <= last && before[epoch] + before[epoch + 1] < 2 * wanted;)
            epoch++;
        smc->first_epoch[state] = epoch;
    }
    smc->first_epoch[STATES] = smc->epochs;
}

/* The mean of an exponential time, given that it is under 1. */
static double mean_below_one(double rate)
{
    return rate < 1e-3 ? 0.5 - rate / 12 : 1 / rate - 1 / expm1(rate);
}

/* A recombination on either branch frees a lineage, which joins the other branch, or its own and
 * changes nothing. `freed` is the length of a branch whose freed lineages have joined neither. */
static double joins_other(double *freed, double length, double rate, double own_rate)
{
    double both = rate + own_rate, settled = -expm1(-both * length);
    double change = (1 / both - *freed) * settled;
    *freed += change;
    return rate / both * (length - change);
}

/* An epoch's own middle is a tenth beyond its start. */
static double state_middle(const struct smc *smc, int state)
{
    return 0.55 *
           (smc->starts[smc->first_epoch[state]] + smc->starts[smc->first_epoch[state + 1] - 1]);
}

static struct states states_of(const struct smc *smc, const double *parameters)
{
    struct states states = {0};
    double apart = 1, freed[2] = {smc->age_gap, 0}, visible = smc->visible[0] * smc->age_gap / 2;
    double power = USUAL_CLUSTERING + parameters[CLUSTERING];
    double morgans = smc->step_morgans * exp(parameters[LOG_RECOMBINATION]);
    for (int i = 0; i < STATES; i++) {
        double within = 1, joined = 0; /* of those that are apart at the state's start */
        for (uint32_t e = smc->first_epoch[i]; e < smc->first_epoch[i + 1]; e++) {
            double rate = 0.5 / exp(parameters[NUISANCES + e]), length = epoch_length(smc, e);
            double joining = within * -expm1(-rate * length);
            double wait = isinf(length) ? 1 / rate : length * mean_below_one(rate * length);
            states.mutated[i] += joining * (visible + smc->visible[e] * wait);
            joined += joining;
            within -= joining;
            if (isinf(length)) break;
            visible += smc->visible[e] * length;
            for (int side = 0; side < 2; side++)
                states.entry[i] +=
                    morgans * joins_other(&freed[side], length, rate,
                                          smc->across ? smc->own_rates[side][e] : rate);
        }
        states.share[i] = apart * joined + LEAST_SHARE;
        double time = state_middle(smc, i), fading = 1 + time / smc->error_time;
        states.entry[i] *= pow(1 + fmin(time / smc->unit_tmrca, 2) / CLUSTERING_ONSET, -power);
        apart *= within;
        states.mutated[i] =
            (states.mutated[i] / joined + parameters[GENOTYPE_ERROR] / fading) / smc->unit_tmrca;
        /* After a switch, the pair is a new one. */
        states.entry[i] += 2 * smc->step_morgans * parameters[SWITCH_ERROR] * states.share[i];
    }
    return states;
}

/* With Q the rates and Θ diagonal, a step is I + Q(I − ΘQ)⁻¹. With Θ = ½ that is exp(Q) to second
 * order, and unlike exp(Q) its parts above and below the diagonal have rank one. Θ goes to 1 for
 * states that are soon left, which keeps the chance of staying right.
 *
 * This gives the column of the state at one end, by eliminating the states from the other end. The
 * rate from i towards the end, to j, is near_from[i]·near_to[j], and likewise away from it. */
struct triangles {
    double near_from[STATES], near_to[STATES], far_from[STATES], far_to[STATES];
};

static void end_column(const struct triangles *q, const double *leaving, int end, double *column)
{
    int step = end ? 1 : -1, i = STATES - 1 - end;
    double gain[STATES], lag[STATES], behind = 0;
    for (;; i += step) {
        lag[i] = 1 - mean_below_one(leaving[i]);
        double pivot = 1 / lag[i] + leaving[i] - q->far_from[i] * behind * q->near_to[i];
        gain[i] = (q->far_from[i] * behind + q->near_from[i]) / pivot;
        if (i == end) {
            gain[i] = 1 / (lag[i] * pivot);
            break;
        }
        behind += gain[i] * (behind * q->near_to[i] + q->far_to[i]);
    }
    double ahead = q->near_to[end] * gain[end];
    for (i = end - step; i >= 0 && i < STATES; i -= step) {
        column[i] = gain[i] * ahead / lag[i];
        ahead += q->near_to[i] * gain[i] * ahead;
    }
}

/* The chance of leaving each state, from the factors of the moves to younger states. */
static void sum_moves(const double *share, const double *from, const double *to, double *leaving)
{
    double younger = 0, older = 0;
    for (int i = 0; i < STATES; younger += to[i++]) leaving[i] = from[i] * younger;
    for (int i = STATES - 1; i >= 0; older += share[i] * from[i], i--)
        leaving[i] += to[i] / share[i] * older;
}

static struct transitions transitions_of(const struct states *states)
{
    struct triangles down, up;
    for (int i = 0; i < STATES; i++) {
        down.near_from[i] = up.far_from[i] = 1;
        down.near_to[i] = up.far_to[i] = states->entry[i];
        down.far_from[i] = up.near_from[i] = states->entry[i] / states->share[i];
        down.far_to[i] = up.near_to[i] = states->share[i];
    }
    double leaving[STATES], to_youngest[STATES], to_oldest[STATES];
    sum_moves(states->share, down.near_from, down.near_to, leaving);
    end_column(&down, leaving, 0, to_youngest);
    end_column(&up, leaving, STATES - 1, to_oldest);
    struct transitions made;
    for (int i = 0; i < STATES; i++) { /* the factors that are never used are 1 */
        made.down_from[i] = i ? to_youngest[i] / to_youngest[STATES - 1] : 1;
        made.down_to[i] =
            i < STATES - 1 ? to_oldest[i] * states->share[i] / states->share[STATES - 1] : 1;
    }
    sum_moves(states->share, made.down_from, made.down_to, leaving);
    for (int i = 0; i < STATES; i++) made.stay[i] = fmax(1 - leaving[i], LEAST_EMISSION);
    return made;
}

/* The log-likelihood of a track whose states are known is its statistics times these. */
static void log_factors(const struct smc *smc, const double *parameters,
                        double factors[STATISTICS][STATES])
{
    struct states states = states_of(smc, parameters);
    struct transitions moves = transitions_of(&states);
    for (int i = 0; i < STATES; i++) {
        double share = log(states.share[i]), from = log(moves.down_from[i]);
        double to = log(moves.down_to[i]), up_to = share + from;
        factors[STAYS][i] = log(moves.stay[i]);
        factors[LEAVES_DOWN][i] = from + up_to;
        factors[LEAVES_UP][i] = to + from;
        factors[ARRIVES_DOWN][i] = to - up_to;
        factors[FIRST][i] = -from;
        factors[LAST][i] = up_to;
        factors[DIFFERENCES][i] = log(states.mutated[i]);
        factors[EXPOSURE][i] = -states.mutated[i];
    }
}

void smc_find_derivatives(const struct smc *smc, const double *parameters, struct hmm_pass *pass)
{
    const double nudge = 1e-5;
    double here[STATISTICS][STATES], there[STATISTICS][STATES], nudged[MOST_PARAMETERS];
    pass->parameters = smc_parameters(smc);
    log_factors(smc, parameters, here);
    for (uint32_t p = 0; p < smc_parameters(smc); p++) {
        memcpy(nudged, parameters, smc_parameters(smc) * sizeof *nudged);
        nudged[p] += nudge;
        log_factors(smc, nudged, there);
        for (int kind = 0; kind < STATISTICS; kind++)
            for (int i = 0; i < STATES; i++)
                pass->derivatives[p][kind][i] = (float)((there[kind][i] - here[kind][i]) / nudge);
    }
}

static void fill_emissions(const struct states *states, const uint64_t *codes_used, struct hmm *hmm)
{
    double log_mutated[STATES], logs[STATES];
    for (int i = 0; i < STATES; i++) log_mutated[i] = log(states->mutated[i]);
    for (size_t w = 0; w < STEP_CODES / 64; w++) EACH_BIT(code, codes_used[w] | (w == 0), w)
        {
            double exposure = code ? step_exposure((uint32_t)code) : 0, best = -INFINITY;
            for (int i = 0; i < STATES; i++) {
                logs[i] =
                    (double)(code & UINT8_MAX) * log_mutated[i] - exposure * states->mutated[i];
                best = MAX(best, logs[i]);
            }
            for (int i = 0; i < STATES; i++)
                hmm->emissions[code][i] = (float)MAX(exp(MAX(logs[i] - best, -40)), LEAST_EMISSION);
        }
}

void smc_make_hmm(const struct smc *smc, const double *parameters, const uint64_t *codes_used,
                  struct hmm *hmm)
{
    struct states states = states_of(smc, parameters);
    struct transitions moves = transitions_of(&states);
    for (int i = 0; i < STATES; i++) {
        hmm->start[i] = (float)states.share[i];
        hmm->stay[i] = (float)moves.stay[i];
        hmm->down_from[i] = (float)moves.down_from[i];
        hmm->down_to[i] = (float)moves.down_to[i];
        hmm->up_from[i] = (float)(moves.down_to[i] / states.share[i]);
        hmm->up_to[i] = (float)(moves.down_from[i] * states.share[i]);
    }
    fill_emissions(&states, codes_used, hmm);
}

double smc_moves(const struct smc *smc, const double *parameters)
{
    struct states states = states_of(smc, parameters);
    struct transitions moves = transitions_of(&states);
    double chance = 0;
    for (int i = 0; i < STATES; i++) chance += states.share[i] * (1 - moves.stay[i]);
    return chance;
}
