#include "analysis/segments/model.h"

#include <math.h>
#include <string.h>

#include "popgen/history.h"

/* Where the young states end, as shares of the way to the threshold. */
static const double YOUNG_ENDS[YOUNG_STATES] = {0.04, 0.1, 0.2, 0.35, 0.55, 0.77, 1};
static const double LEAST_PRIOR = 1e-13, OLDEST_HAZARD = 4, MOST_HAZARD = 20, NEGLIGIBLE_LOG = 8;
/* See set_sharing. The power falls from class to class. */
static const double SHARING_POWER = 0.5, SHARING_DECAY = 0.8, LEAST_SHARING = 5;
/* Bursts, as from a misplaced read or a gene conversion, for each error at a common allele. */
static const double BURST_SHARE = 0.1;
/* A tilt acts between these multiples of the threshold. One that lowers the rate stops sooner, to
 * leave room for close kin. */
static const double TILT_FROM = 1.5, LOWERING_TO = 0.3, RAISING_TO = 0.045;
static const double SHORTEST_MORGANS = 1e-8, LEVELS_PER_OCTAVE = 4;

uint8_t distance_level(double morgans)
{
    double level = LEVELS_PER_OCTAVE * log2(fmax(morgans / SHORTEST_MORGANS, 1));
    return (uint8_t)fmin(level + 0.5, DISTANCE_LEVELS - 1);
}

/* Old states widen from the threshold, where they must tell most, to the oldest likely TMRCA. */
static void lay_out_cells(struct time_cell *grid, double youngest, double threshold, double oldest)
{
    double start = youngest + fmin(0.5, (threshold - youngest) * YOUNG_ENDS[0] / 4);
    double span = fmax(oldest / threshold, 16);
    for (int k = 0; k < STATES; k++) {
        double along = (k + 1.0 - YOUNG_STATES) / (STATES - YOUNG_STATES);
        double end = k < YOUNG_STATES ? youngest + (threshold - youngest) * YOUNG_ENDS[k]
                                      : threshold * pow(span, along * (0.4 + 0.6 * along));
        for (int i = 0; i <= TIMES_A_STATE; i++)
            grid[k * TIMES_A_STATE + i].start = start * pow(end / start, (double)i / TIMES_A_STATE);
        start = end;
    }
}

void time_grid_set_errors(struct time_grid *grid, int c, double errors)
{
    for (struct time_cell *cell = grid->cells; cell < grid->cells + TIMES; cell++) {
        cell->rate[c] = cell->mutations[c] + errors;
        cell->log_rate[c] = log(cell->rate[c]);
    }
}

/* In the SMC', the flow between two TMRCAs is the product of their priors and of a factor that
 * depends on the lesser, t: 2·exp(H(t))·∫ exp(-2·(H(t) - H(u))) du over u < t, for the hazard H. */
void time_grid_init(struct time_grid *grid, const struct parameters *parameters,
                    const double ages[2])
{
    memcpy(grid->ages, ages, sizeof grid->ages);
    double origin = (ages[0] + ages[1]) / 2, youngest = ages[1] - origin, integral = youngest;
    lay_out_cells(grid->cells, youngest, parameters->threshold - origin, parameters->oldest);
    struct clock clock = {.sizes = parameters_sizes(parameters)};
    double base = clock_coalescent_time(&clock, ages[1]), before = 0, to_younger = 0;
    for (int i = 0; i < TIMES; i++) {
        struct time_cell *cell = &grid->cells[i];
        double start = i ? cell->start : youngest, end = cell[1].start;
        double after = fmin(clock_coalescent_time(&clock, origin + end) - base, MOST_HAZARD);
        double decay = exp(before - after), apart = exp(-before);
        cell->time = (cell->start + end) / 2;
        cell->prior = fmax(apart * (i + 1 < TIMES ? 1 - decay : 1), LEAST_PRIOR);
        cell->flow = (2 * integral * sqrt(decay) + end - start) / apart;
        cell->ending = to_younger + cell->flow * apart;
        cell->log_prior = log(cell->prior);
        cell->log_ending = log(cell->ending);
        class_rates_at(&parameters->rates, cell->time, cell->mutations);
        to_younger += cell->prior * cell->flow;
        integral = integral * decay * decay + (end - start) * decay;
        before = after;
    }
    for (int c = 0; c < CLASSES; c++)
        time_grid_set_errors(grid, c, parameters->errors.differences[c]);
}

/* The chance of a change is made to saturate, so that far bins are independent. */
static void set_transitions(struct pair_model *model, const double flow[STATES])
{
    for (int level = 0; level < DISTANCE_LEVELS; level++) {
        double morgans = SHORTEST_MORGANS * exp2(level / LEVELS_PER_OCTAVE);
        float changing[STATES];
        for (int k = 0; k < STATES; k++) changing[k] = (float)-expm1(-flow[k] * morgans);
        for (int from = 0; from < STATES; from++) {
            float staying = 1;
            for (int to = 0; to < STATES; to++) {
                float chance = model->prior[to] * changing[MIN(from, to)];
                model->transition[level][to][from] = chance;
                staying -= chance;
            }
            model->transition[level][from][from] += fmaxf(staying, 0);
        }
    }
}

/* The history gets an epoch for each cell of a modern pair's grid. Inbreeding, which is
 * what tilts a sample's own pair, changes no allele frequencies. */
void parameters_set_tilt(struct parameters *parameters, const struct header *header, double tilt)
{
    struct clock clock = {.sizes = header_sizes(header)};
    struct time_cell grid[TIMES + 1];
    lay_out_cells(grid, 0, parameters->threshold, parameters->oldest);
    double start = 0, before = 0;
    for (int i = 0; i < TIMES; i++) {
        double end = grid[i + 1].start, after = clock_coalescent_time(&clock, end);
        double share = fmin(
            fmax(end / parameters->threshold, tilt > 0 ? LOWERING_TO : RAISING_TO) / TILT_FROM, 1);
        double hazard = fmax((after - before) * pow(share, tilt), LEAST_PRIOR);
        parameters->history[i] = (struct epoch){start, (end - start) / 2 / hazard};
        start = end;
        before = after;
    }
    if (header->pair_choice != PAIRS_WITHIN)
        class_rates_init(&parameters->rates, parameters_sizes(parameters), header_kept(header),
                         parameters->rates.haplotypes);
}

void parameters_init(struct parameters *parameters, const struct header *header,
                     const struct class_rates *rates, double threshold)
{
    struct clock clock = {.sizes = header_sizes(header)};
    *parameters = (struct parameters){
        .threshold = threshold,
        .oldest = fmax(clock_generations(&clock, OLDEST_HAZARD), 4 * header->ne),
        .rates = *rates};
    parameters_set_tilt(parameters, header, 0);
}

/* Returns the state's flow. */
static double set_state(struct pair_model *model, int state)
{
    const struct time_cell *cells = &model->grid.cells[(size_t)state * TIMES_A_STATE];
    double prior = 0, time = 0, flow = 0, rate[CLASSES] = {0};
    for (const struct time_cell *cell = cells; cell < cells + TIMES_A_STATE; cell++) {
        prior += cell->prior;
        flow += cell->prior * cell->flow;
        time += cell->prior * cell->time;
        for (int c = 0; c < CLASSES; c++) rate[c] += cell->prior * cell->rate[c];
    }
    model->prior[state] = (float)prior;
    model->log_time[state] = (float)log(time / prior);
    for (int c = 0; c < CLASSES; c++) model->rate[c][state] = (float)(rate[c] / prior);
    return flow / prior;
}

/* One branch carries several shared alleles, so their likelihood is raised to a power below 1. The
 * rates hold only for samples of the present. */
static void set_sharing(struct pair_model *model, int state, const struct class_rates *rates)
{
    double sharing[CLASSES], power = model->grid.ages[1] > 0 ? 0 : SHARING_POWER;
    class_sharing_at(rates, exp((double)model->log_time[state]), sharing);
    for (int c = 1; c < CLASSES; c++, power *= SHARING_DECAY) {
        model->sharing[c][state] = (float)(power * sharing[c]);
        model->shared[c][state] = (float)pow(sharing[c] + LEAST_SHARING, power);
    }
}

void pair_model_init(struct pair_model *model, const struct parameters *parameters,
                     const double ages[2])
{
    time_grid_init(&model->grid, parameters, ages);
    double flow[STATES];
    for (int k = 0; k < STATES; k++) {
        flow[k] = set_state(model, k);
        set_sharing(model, k, &parameters->rates);
    }
    set_transitions(model, flow);
    model->burst = (float)(BURST_SHARE * parameters->errors.differences[CLASSES - 1]);
}

static double log_weight(const struct time_cell *cell, const struct segment_evidence *evidence)
{
    double weight =
        cell->log_prior + evidence->ends * cell->log_ending - cell->ending * evidence->morgans;
    for (int c = 0; c < CLASSES; c++)
        weight +=
            evidence->differences[c] * cell->log_rate[c] - evidence->exposure[c] * cell->rate[c];
    return weight;
}

/* The posterior has one peak, so the times well past it are left out. */
double segment_posterior(const struct time_grid *grid, const struct segment_evidence *evidence,
                         int stride, double chances[TIMES])
{
    double most = -INFINITY, total = 0;
    int end = stride / 2;
    for (; end < TIMES && (end < stride || chances[end - stride] > most - NEGLIGIBLE_LOG);
         end += stride) {
        chances[end] = log_weight(&grid->cells[end], evidence);
        most = MAX(most, chances[end]);
    }
    for (int i = stride / 2; i < TIMES; i += stride)
        total += chances[i] =
            i < end && chances[i] > most - NEGLIGIBLE_LOG ? exp(chances[i] - most) : 0;
    for (int i = stride / 2; i < MIN(end, TIMES); i += stride) chances[i] /= total;
    return most + log(total);
}
