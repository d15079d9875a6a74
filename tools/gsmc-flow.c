#include <stdlib.h>

#include "base/cli.h"
#include "flow/project.h"

struct settings {
    struct flow_field field;
    const char *demography, *from, *output;
};

static int compute(struct settings *settings, int threads)
{
    struct flow_epoch constant = {0, 1};
    return flow_field_compute(&settings->field, &(struct flow_history){&constant, 1}, threads);
}

int main(int argc, char **argv)
{
    struct settings settings = {.field = {.mean = {1e-5, 100, 0}, .cv = {0.01, 1, 0}}};
    struct flow_field *field = &settings.field;
    int64_t mean_steps = 51, cv_steps = 50;
    const struct cli_option options[] = {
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
    const char *fault = flow_grid_fault(field);
    if (fault) cli_misuse("%s", fault);

    struct output *out = output_open(settings.output, OUTPUT_TEXT);
    int result = out ? compute(&settings, args.threads) : -1;
    if (result == 0) flow_field_write(field, out);
    flow_field_free(field);
    return cli_status(output_close(out, result));
}
