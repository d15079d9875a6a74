/* tmrca-history: histories of population size, and splits. */
#include <stdlib.h>

#include "analysis/history/run.h"
#include "base/cli.h"
#include "base/staged_file.h"
#include "formats/history.h"

struct options {
    struct history_options history;
    struct history_hints hints;
    const char *output, *splits, *convert;
};

static int estimate(struct options *o, const struct cli_args *args)
{
    struct history_options *history = &o->history;
    struct merge merge = {0};
    int result = merge_open(&merge, args->operands, args->count, ANY_SHARDS);
    staged_group_begin();
    if (result == 0 && !(history->table = output_open(o->output, OUTPUT_TEXT))) result = -1;
    if (result == 0 && o->splits && !(history->splits = output_open(o->splits, OUTPUT_TEXT)))
        result = -1;
    if (result == 0) result = write_history(&merge, history);
    if (history->splits) result = output_close(history->splits, result);
    if (history->table) result = output_close(history->table, result);
    merge_close(&merge);
    return staged_group_finish(result);
}

static int convert(struct options *o)
{
    struct history read;
    o->hints.generation_time = o->history.generation_time;
    o->hints.mu_is_assumed = o->hints.mu == 0;
    if (o->hints.mu_is_assumed) o->hints.mu = DEFAULT_MU;
    struct output *out = NULL;
    if (history_read(&read, o->convert, &o->hints) == 0) out = output_open(o->output, OUTPUT_TEXT);
    const char *name = o->hints.population ? o->hints.population : "all";
    const struct printed_curve curve = {.sizes = history_sizes(&read)};
    const struct printed_history history = {
        &name, &curve, 1, 1, read.mu > 0 ? read.mu : o->hints.mu, 0};
    if (out) print_history(out, &history, o->history.layout);
    free(read.epochs);
    return output_close(out, out ? 0 : -1);
}

static void check_options(const struct options *o, const struct cli_args *args)
{
    const struct gather_options *gather = &o->history.gather;
    bool has_stream = args->count > 1 || strcmp(args->operands[0], "-") != 0;
    if (o->convert && (has_stream || o->splits || gather->sizes_only || gather->allow_thinned))
        cli_misuse("--convert takes no stream, and none of the options for one");
    if (!o->convert && (o->hints.mu > 0 || o->hints.population || o->hints.headerless))
        cli_misuse("--mu, --population and --headerless describe a file for --convert. For a "
                   "stream, give --mu and --populations to vcf2pairs");
    if (o->splits && gather->sizes_only) cli_misuse("give only one of --splits and --sizes-only");
    if (!o->convert && o->history.generation_time > 0 && o->history.layout != LAYOUT_TABLE)
        cli_misuse(
            "MSMC2's and Relate's layouts have their own units: leave out --generation-time");
}

int main(int argc, char **argv)
{
    struct options o = {0};
    struct gather_options *gather = &o.history.gather;
    int layout = LAYOUT_TABLE;
    const struct cli_option options[] = {
        CLI_CHOICE('O', "layout", HISTORY_LAYOUTS, &layout, "of the output (default table)"),
        CLI_OUTPUT_FILE(0, "splits", "FILE", &o.splits, "write the times of splits as a table"),
        CLI_FLAG(0, "sizes-only", &gather->sizes_only, "no cross-coalescence, and no splits"),
        CLI_FLAG(0, "allow-thinned", &gather->allow_thinned, "fit data that look like an array"),
        CLI_GENERATION_TIME(&o.history.generation_time),
        CLI_TEXT(0, "convert", "FILE", &o.convert, "print this history, instead of fitting one"),
        CLI_REAL(0, "mu", "RATE", &o.hints.mu, 1e-15, 1, "by which that file is scaled (1.25e-8)"),
        CLI_TEXT(0, "population", "LABEL", &o.hints.population, "which of its histories"),
        CLI_FLAG(0, "headerless", &o.hints.headerless, "it may be bare generations and sizes"),
        CLI_OUTPUT(&o.output),
        CLI_END,
    };
    const struct cli_tool tool = {
        "tmrca-history", "[STREAM...]",
        "Estimate histories of population size, and splits, from the stream of vcf2pairs.",
        CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    o.history.layout = (enum history_layout)layout;
    gather->threads = args.threads;
    check_options(&o, &args);
    return cli_status(o.convert ? convert(&o) : estimate(&o, &args));
}
