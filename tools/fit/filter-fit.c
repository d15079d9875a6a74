/* filter-fit: fit the default filter's constants. filter.sh makes its input and runs it. */
#include <stdlib.h>

#include "base/cli.h"
#include "base/output.h"
#include "fitting/filter/fit.h"
#include "tmrca/gamma/constants.h"

static int write_constants(const char *path, const float *constants)
{
    struct bytes stored = {0};
    gamma_constants_store(&stored, constants);
    struct output *out = output_open(path, OUTPUT_BINARY);
    if (out) output_write(out, stored.data, stored.size);
    free(stored.data);
    return out ? output_close(out, 0) : -1;
}

static int run(const struct cli_args *args, const struct fit_settings *settings, const char *output)
{
    struct example *examples = NEW(struct example, args->count);
    int result = 0;
    for (size_t i = 0; result == 0 && i < args->count; i++)
        result = example_read(&examples[i], args->operands[i]);
    if (result == 0) {
        float *constants = gamma_fit(examples, args->count, settings);
        result = write_constants(output, constants);
        free(constants);
    }
    for (size_t i = 0; i < args->count; i++) example_free(&examples[i]);
    free(examples);
    return result;
}

int main(int argc, char **argv)
{
    struct fit_settings settings = {.seed = 101, .updates = 2000, .rate = 0.01};
    const char *output = NULL;
    const struct cli_option options[] = {
        CLI_INT(0, "seed", "N", &settings.seed, 0, 1e15,
                "of the start and the order (default 101)"),
        CLI_INT(0, "updates", "N", &settings.updates, 1, 1e9, "Adam's steps (default 2000)"),
        CLI_REAL(0, "rate", "X", &settings.rate, 0, 1, "Adam's peak rate (default 0.01)"),
        CLI_OUTPUT(&output), CLI_END};
    const struct cli_tool tool = {"filter-fit", "STREAM...",
                                  "Fit the default filter to streams from true-tmrca.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    settings.threads = args.threads;
    return cli_status(run(&args, &settings, output));
}
