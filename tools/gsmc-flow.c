/* gsmc-flow: the flow field of the published Gamma-SMC filter. */
#include <stdlib.h>

#include "base/cli.h"
#include "formats/history.h"
#include "tmrca/flow/project.h"

struct settings {
    struct flow_field field;
    struct history_hints hints;
    const char *demography, *output;
};

static int compute_for(const struct history *history, struct flow_field *field, int threads)
{
    double ne = history_ne(history_sizes(history));
    struct flow_epoch *scaled = NEW(struct flow_epoch, history->count);
    for (uint32_t i = 0; i < history->count; i++) {
        struct epoch epoch = history->epochs[i];
        scaled[i] = (struct flow_epoch){epoch.generation / (2 * ne), epoch.size / ne};
    }
    int result = flow_field_compute(field, &(struct flow_history){scaled, history->count}, threads);
    free(scaled);
    return result;
}

static int compute(struct settings *settings, int threads)
{
    if (!settings->demography)
        return compute_for(&(struct history){&(struct epoch){0, 1}, 1, 1, 0}, &settings->field,
                           threads);
    struct history history = {0};
    int result = history_read(&history, settings->demography, &settings->hints);
    if (result == 0) result = compute_for(&history, &settings->field, threads);
    free(history.epochs);
    return result;
}

int main(int argc, char **argv)
{
    struct settings settings = {.field = {.mean = {1e-5, 100, 0}, .cv = {0.01, 1, 0}}};
    struct flow_field *field = &settings.field;
    struct history_hints *hints = &settings.hints;
    int64_t mean_steps = 51, cv_steps = 50;
    const struct cli_option options[] = {
        CLI_TEXT(0, "demography", "FILE", &settings.demography, "size history (default constant)"),
        CLI_TEXT(0, "population", "LABEL", &hints->population, "which history of an SMC++ file"),
        CLI_REAL(0, "generation-time", "YEARS", &hints->generation_time, 1e-6, 1e4,
                 "for a history in years"),
        CLI_REAL(0, "mu", "RATE", &hints->mu, 1e-14, 1e-3, "for a history from MSMC2"),
        CLI_REAL(0, "mean-min", "X", &field->mean.min, 0, 1, "in 2 Ne generations (default 1e-5)"),
        CLI_REAL(0, "mean-max", "X", &field->mean.max, 1, 1e3, "(default 100)"),
        CLI_INT(0, "mean-steps", "N", &mean_steps, 2, FLOW_MOST_STEPS, "(default 51)"),
        CLI_REAL(0, "cv-min", "X", &field->cv.min, 0, 1, "CVs run from this to 1 (default 0.01)"),
        CLI_INT(0, "cv-steps", "N", &cv_steps, 2, FLOW_MOST_STEPS, "(default 50)"),
        CLI_OUTPUT(&settings.output),
        CLI_END,
    };
    const struct cli_tool tool = {
        "gsmc-flow", "", "Compute a flow field for gsmc-forward --model flow.", 0, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    field->mean.steps = (size_t)mean_steps;
    field->cv.steps = (size_t)cv_steps;
    if (!settings.demography && (hints->population || hints->generation_time > 0 || hints->mu > 0))
        cli_misuse("--population, --generation-time and --mu describe a --demography file");
    const char *fault = flow_grid_fault(field);
    if (fault) cli_misuse("%s", fault);

    struct output *out = output_open(settings.output, OUTPUT_TEXT);
    int result = out ? compute(&settings, args.threads) : -1;
    if (result == 0) flow_field_write(field, out);
    flow_field_free(field);
    return cli_status(output_close(out, result));
}
