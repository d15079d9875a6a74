/* Backpropagation through both passes. The graphs hold one step at a time, so on the way back each
 * step is evaluated again from the beliefs that were kept. */
#include <string.h>

#include "fitting/backpropagation.h"
#include "fitting/filter/workspace.h"
#include "simd/lanes.h"

#define EACH_PAIR for (size_t i = 0; i < MLP_BLOCK; i++)
#define EACH_ROW(count) for (size_t r = 0; r < (count); r++)
#define NODES(nodes) ((const value *)&(nodes))

struct fit {
    struct workspace *work;
    struct window window;
    const struct example *example;
    const struct step *steps; /* from the window's first */
    uint32_t first_site, site_count;
};

/* Sixteen partial sums whatever the vectors' width, so that the order of addition is fixed. */
INLINE float row_sum(const float *row)
{
    float sums[16];
    for (size_t i = 0; i < 16; i++) sums[i] = (row[i] + row[i + 32]) + (row[i + 16] + row[i + 48]);
    UNROLLED for (size_t half = 8; half; half /= 2) for (size_t i = 0; i < half; i++) sums[i] +=
        sums[i + half];
    return sums[0];
}

INLINE float row_dot(const float *a, const float *b)
{
    mlp_row products;
    EACH_PAIR products[i] = a[i] * b[i];
    return row_sum(products);
}

INLINE void expand_bits(uint64_t bits, float *row)
{
    for (size_t half = 0; half < 2; half++)
        for (uint32_t i = 0; i < 32; i++)
            row[32 * half + i] = (float)(int32_t)((uint32_t)(bits >> 32 * half) >> i & 1);
}

INLINE void set_rows(struct graph *graph, const value *nodes, mlp_row *rows, size_t count)
{
    EACH_ROW(count) memcpy(graph->values[nodes[r]], rows[r], sizeof *rows);
}

INLINE void set_numbers(struct graph *graph, const value *nodes, const float *numbers, size_t count)
{
    EACH_ROW(count) EACH_PAIR graph->values[nodes[r]][i] = numbers[r];
}

/* These two add the inputs' derivatives to the sums, and clear them. */
INLINE void take_rows(struct graph *graph, const value *nodes, mlp_row *restrict sums, size_t count)
{
    EACH_ROW(count) EACH_PAIR
    {
        sums[r][i] += graph->derivatives[nodes[r]][i];
        graph->derivatives[nodes[r]][i] = 0;
    }
}

INLINE void take_numbers(struct graph *graph, const value *nodes, float *sums, size_t count)
{
    EACH_ROW(count)
    {
        sums[r] += row_sum(graph->derivatives[nodes[r]]);
        memset(graph->derivatives[nodes[r]], 0, sizeof(mlp_row));
    }
}

/* Sum step k's evidence from the coefficients or, going `back`, take its derivatives to theirs. */
INLINE void link_evidence(const struct fit *fit, uint32_t k, bool back)
{
    struct workspace *work = fit->work;
    mlp_row *rows = (back ? work->derivatives : work->values)[k].evidence, observed, differ, share;
    EACH_PAIR observed[i] = 1;
    if (fit->example->observed)
        memcpy(observed, fit->example->observed[fit->window.first + k], sizeof observed);
    if (back) {
        work->step_derivatives[k].exposure = row_dot(rows[ADD_RATE], observed);
    } else {
        memset(rows, 0, SITE_TERMS * sizeof *rows);
        EACH_PAIR rows[ADD_RATE][i] = work->steps[k].exposure * observed[i];
    }
    for (uint32_t s = fit->steps[k].first_site; s < fit->steps[k + 1].first_site; s++) {
        expand_bits(fit->example->differ[s], differ);
        expand_bits(fit->example->share[s], share);
        UNROLLED for (int j = 0; j < SITE_TERMS; j++)
        {
            float *restrict row = rows[j], *where = j == ADD_RATE ? share : differ;
            float add = work->sites[s - fit->first_site].adds[j];
            if (back) work->site_derivatives[s - fit->first_site].adds[j] = row_dot(row, where);
            if (!back) EACH_PAIR row[i] += add * where[i];
        }
    }
}

/* Whether step k's belief is at rest before the step, which is the pass's nth. */
static bool starts_afresh(const struct fit *fit, enum direction direction, uint32_t n)
{
    return n == 0 || (direction == BACKWARD && fit->window.forward_only);
}

static uint32_t nth_step(const struct fit *fit, enum direction direction, uint32_t n)
{
    return direction == FORWARD ? n : fit->window.count - 1 - n;
}

/* Evaluate the pass's nth step, from what was kept of the one before. */
static void evaluate_step(const struct fit *fit, enum direction direction, uint32_t n)
{
    struct workspace *work = fit->work;
    struct pass_formula *pass = &work->pass;
    uint32_t k = nth_step(fit, direction, n);
    const float *jump = work->steps[k].jump[direction];
    EACH_ROW(BELIEF_ROWS)
    {
        float *restrict before = pass->graph.values[NODES(pass->before)[r]];
        if (starts_afresh(fit, direction, n)) {
            EACH_PAIR before[i] = jump[REST_SHAPE + r];
            continue;
        }
        const struct step_rows *last = &work->values[nth_step(fit, direction, n - 1)];
        EACH_PAIR before[i] = last->entering[direction][r][i] + last->evidence[r][i];
    }
    set_rows(&pass->graph, NODES(pass->evidence), work->values[k].evidence, SITE_TERMS);
    set_numbers(&pass->graph, pass->jump, jump, COUNT_OF(pass->jump));
    work->kernels->forward(&pass->graph);
}

static void run_pass(const struct fit *fit, enum direction direction)
{
    struct pass_formula *pass = &fit->work->pass;
    for (uint32_t n = 0; n < fit->window.count; n++) {
        evaluate_step(fit, direction, n);
        mlp_row *kept = fit->work->values[nth_step(fit, direction, n)].entering[direction];
        EACH_ROW(BELIEF_ROWS)
        memcpy(kept[r], pass->graph.values[NODES(pass->entering)[r]], sizeof *kept);
    }
}

static void unwind_pass(const struct fit *fit, enum direction direction)
{
    struct workspace *work = fit->work;
    struct pass_formula *pass = &work->pass;
    mlp_row carried[BELIEF_ROWS] = {0};
    for (uint32_t n = fit->window.count; n-- > 0;) {
        uint32_t k = nth_step(fit, direction, n);
        float *jump_derivatives = work->step_derivatives[k].jump[direction];
        evaluate_step(fit, direction, n);
        EACH_ROW(BELIEF_ROWS)
        {
            memcpy(pass->graph.derivatives[NODES(pass->entering)[r]],
                   work->derivatives[k].entering[direction][r], sizeof *carried);
            memcpy(pass->graph.derivatives[NODES(pass->after)[r]], carried[r], sizeof *carried);
        }
        work->kernels->backward(&pass->graph);
        memset(carried, 0, sizeof carried);
        take_rows(&pass->graph, NODES(pass->before), carried, BELIEF_ROWS);
        take_rows(&pass->graph, NODES(pass->evidence), work->derivatives[k].evidence, SITE_TERMS);
        take_numbers(&pass->graph, pass->jump, jump_derivatives, COUNT_OF(pass->jump));
        if (!starts_afresh(fit, direction, n)) continue;
        EACH_ROW(BELIEF_ROWS) jump_derivatives[REST_SHAPE + r] += row_sum(carried[r]);
        memset(carried, 0, sizeof carried);
    }
}

/* The loss, with its derivatives by the beliefs, the evidence, the biases and the head's weights.
 */
static double score_steps(const struct fit *fit, const float *constants, float *gradient)
{
    struct workspace *work = fit->work;
    struct loss_formula *f = &work->loss;
    struct step_truth *truth = fit->example->truth + fit->window.first;
    float points = 1, inverse_scale = 1 / fit->example->scale;
    double loss = 0;
    for (uint32_t k = 0; k < fit->window.count; k++) points += truth[k].points;
    set_numbers(&f->graph, f->weights, constants, HEAD_WEIGHTS);
    set_numbers(&f->graph, &f->inverse_scale, &inverse_scale, 1);
    for (uint32_t k = 0; k < fit->window.count; k++) {
        struct step_rows *values = &work->values[k], *derivatives = &work->derivatives[k];
        memset(derivatives, 0, sizeof *derivatives);
        if (truth[k].points == 0) continue;
        for (int d = 0; d < DIRECTIONS; d++)
            set_rows(&f->graph, NODES(f->entering[d]), values->entering[d], BELIEF_ROWS);
        set_rows(&f->graph, NODES(f->evidence), values->evidence, SITE_TERMS);
        set_numbers(&f->graph, f->bias, work->steps[k].bias, HEAD_BIASES);
        set_rows(&f->graph, &f->true_mean, &truth[k].mean, 1);
        set_rows(&f->graph, &f->true_mean_log2, &truth[k].mean_log2, 1);
        work->kernels->forward(&f->graph);

        float weight = truth[k].points / (points * MLP_BLOCK);
        loss += weight * row_sum(f->graph.values[f->loss]);
        EACH_PAIR f->graph.derivatives[f->loss][i] = weight;
        work->kernels->backward(&f->graph);
        for (int d = 0; d < DIRECTIONS; d++)
            take_rows(&f->graph, NODES(f->entering[d]), derivatives->entering[d], BELIEF_ROWS);
        take_rows(&f->graph, NODES(f->evidence), derivatives->evidence, SITE_TERMS);
        take_numbers(&f->graph, f->bias, work->step_derivatives[k].bias, HEAD_BIASES);
    }
    take_numbers(&f->graph, f->weights, gradient, HEAD_WEIGHTS);
    return loss;
}

static mlp_row *step_units(const struct fit *fit, size_t k, size_t direction)
{
    return fit->work->step_units +
           (k / MLP_BLOCK * DIRECTIONS + direction) * mlp_units(&step_network);
}

static mlp_row *site_units(const struct fit *fit, size_t s)
{
    return fit->work->site_units + s / MLP_BLOCK * mlp_units(&site_network);
}

static void run_networks(const struct fit *fit, const float *constants)
{
    const struct features *features = &fit->example->features;
    for (uint32_t k = 0; k < fit->window.count; k += MLP_BLOCK)
        step_coefficients(constants, features, fit->window.first + k,
                          MIN(MLP_BLOCK, fit->window.count - k), step_units(fit, k, 0),
                          fit->work->steps + k);
    for (uint32_t s = 0; s < fit->site_count; s += MLP_BLOCK)
        site_coefficients(constants, features, fit->first_site + s,
                          MIN(MLP_BLOCK, fit->site_count - s), site_units(fit, s),
                          fit->work->sites + s);
}

/* A positive coefficient is a power of two in its network's output. */
static float octave_derivative(float coefficient, float derivative)
{
    return (float)M_LN2 * coefficient * derivative;
}

static void unwind_step_network(const struct fit *fit, const float *constants, float *gradient)
{
    struct workspace *work = fit->work;
    mlp_row *out = work->unit_derivatives + mlp_first_output(&step_network);
    for (uint32_t first = 0; first < fit->window.count; first += MLP_BLOCK)
        for (size_t d = 0; d < DIRECTIONS; d++) {
            memset(out, 0, STEP_OUTPUTS * sizeof *out);
            for (uint32_t i = 0; i < MIN(MLP_BLOCK, fit->window.count - first); i++) {
                if (fit->example->features.steps[fit->window.first + first + i].in_gap) continue;
                const struct step_coefficients *at = &work->steps[first + i];
                const struct step_coefficients *derivative = &work->step_derivatives[first + i];
                EACH_ROW(JUMP_TERMS)
                out[r][i] = octave_derivative(at->jump[d][r], derivative->jump[d][r]);
                out[STEP_EXPOSURE][i] = octave_derivative(at->exposure, derivative->exposure);
                EACH_ROW(HEAD_BIASES) out[STEP_BIAS + r][i] = derivative->bias[r];
            }
            mlp_backward(&step_network, constants + HEAD_WEIGHTS, step_units(fit, first, d),
                         work->unit_derivatives, gradient + HEAD_WEIGHTS);
        }
}

static void unwind_site_network(const struct fit *fit, const float *constants, float *gradient)
{
    struct workspace *work = fit->work;
    mlp_row *out = work->unit_derivatives + mlp_first_output(&site_network);
    for (uint32_t first = 0; first < fit->site_count; first += MLP_BLOCK) {
        memset(out, 0, SITE_TERMS * sizeof *out);
        for (uint32_t i = 0; i < MIN(MLP_BLOCK, fit->site_count - first); i++) EACH_ROW(SITE_TERMS)
        out[r][i] = octave_derivative(work->sites[first + i].adds[r],
                                      work->site_derivatives[first + i].adds[r]);
        mlp_backward(&site_network, constants + site_network_offset(), site_units(fit, first),
                     work->unit_derivatives, gradient + site_network_offset());
    }
}

double ISA_NAME(window_gradient)(struct workspace *work, const float *constants,
                                 struct window window, float *gradient)
{
    const struct step *steps = window.example->steps.at + window.first;
    struct fit fit = {work,
                      window,
                      window.example,
                      steps,
                      steps->first_site,
                      steps[window.count].first_site - steps->first_site};
    workspace_reserve(work, fit.site_count);
    memset(work->step_derivatives, 0, sizeof work->step_derivatives);

    run_networks(&fit, constants);
    for (uint32_t k = 0; k < window.count; k++) link_evidence(&fit, k, false);
    run_pass(&fit, FORWARD);
    run_pass(&fit, BACKWARD);
    double loss = score_steps(&fit, constants, gradient);
    unwind_pass(&fit, FORWARD);
    unwind_pass(&fit, BACKWARD);
    for (uint32_t k = 0; k < window.count; k++) link_evidence(&fit, k, true);
    unwind_step_network(&fit, constants, gradient);
    unwind_site_network(&fit, constants, gradient);
    return loss;
}
