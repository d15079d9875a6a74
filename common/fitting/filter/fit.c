#include "fitting/filter/fit.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "fitting/adam.h"
#include "fitting/backpropagation.h"
#include "fitting/filter/gradient.h"
#include "tmrca/gamma/coefficients.h"

enum { WINDOWS = 6, REPORTS = 10 }; /* to an update, and to a run */
static const double FORWARD_ONLY_SHARE = 0.02;

struct update {
    window_gradient_fn *window_gradient;
    struct workspace **workspaces;
    float *constants;
    struct window windows[WINDOWS];
    float *gradients[WINDOWS];
    double losses[WINDOWS];
};

/* The head starts as the plain product of the passes, with small corrections. */
static float *initial_constants(struct random *random)
{
    float *constants = NEW(float, gamma_constant_count()), *weight = constants;
    *weight++ = 1;
    *weight++ = 0.5F;
    for (int u = 0; u < HEAD_UNITS; u++)
        for (int i = 0; i < HEAD_INPUTS + 2; i++)
            *weight++ = (float)random_normal(random) * (i < HEAD_INPUTS ? 0.4F : 0.02F);
    mlp_initialise(&step_network, constants + HEAD_WEIGHTS, random);
    mlp_initialise(&site_network, constants + site_network_offset(), random);
    return constants;
}

static struct window draw_window(const struct example *examples, size_t count,
                                 struct random *random)
{
    const struct example *example = &examples[random_below(random, count)];
    uint32_t steps = MIN(example->steps.count, WINDOW_STEPS);
    uint32_t first = (uint32_t)random_below(random, example->steps.count - steps + 1);
    return (struct window){example, first, steps, random_uniform(random) < FORWARD_ONLY_SHARE};
}

static void run_window(void *context, int worker, size_t w)
{
    struct update *update = context;
    memset(update->gradients[w], 0, gamma_constant_count() * sizeof(float));
    update->losses[w] = update->window_gradient(update->workspaces[worker], update->constants,
                                                update->windows[w], update->gradients[w]);
}

/* Returns the mean loss. */
static double take_step(struct update *update, struct adam *adam, int threads)
{
    parallel_for(threads, WINDOWS, run_window, update);
    double loss = update->losses[0];
    for (size_t w = 1; w < WINDOWS; loss += update->losses[w++])
        for (size_t i = 0; i < adam->count; i++) update->gradients[0][i] += update->gradients[w][i];
    adam_step(adam, update->constants, update->gradients[0]);
    return loss / WINDOWS;
}

float *gamma_fit(const struct example *examples, size_t count, const struct fit_settings *settings)
{
    enum isa isa = isa_chosen();
    struct random random = {(uint64_t)settings->seed};
    struct workspace *workspaces[WINDOWS];
    struct update update = {.window_gradient = ISA_SELECT(window_gradient, isa),
                            .workspaces = workspaces,
                            .constants = initial_constants(&random)};
    struct adam adam = adam_new(gamma_constant_count(), (size_t)settings->updates, settings->rate);
    for (size_t w = 0; w < WINDOWS; w++) {
        workspaces[w] = workspace_new();
        update.gradients[w] = NEW(float, adam.count);
    }

    double loss = 0;
    int64_t between_reports = MAX(settings->updates / REPORTS, 1);
    for (int64_t done = 1; done <= settings->updates; done++) {
        for (size_t w = 0; w < WINDOWS; w++)
            update.windows[w] = draw_window(examples, count, &random);
        loss += take_step(&update, &adam, settings->threads);
        if (done % between_reports) continue;
        report_note("%lld updates: loss %.4f", (long long)done, loss / (double)between_reports);
        loss = 0;
    }

    for (size_t w = 0; w < WINDOWS; w++) {
        workspace_free(workspaces[w]);
        free(update.gradients[w]);
    }
    adam_free(&adam);
    return update.constants;
}
