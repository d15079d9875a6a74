/* tmrca-arg: a dated genealogy of the whole sample, for tskit. */
#include "analysis/arg/run.h"

int main(int argc, char **argv)
{
    struct arg_options arg = {0};
    const struct cli_option options[] = {
        CLI_INT(0, "bridge", "BP", &arg.bridge, 0, 1e12,
                "keep the trees across unobserved stretches up to this long"),
        CLI_FLAG(0, "text", &arg.text, "write tskit's text tables, which needs no Python"),
        CLI_FLAG(0, "partial", &arg.partial, "write a summary of these regions, to join later"),
        CLI_FLAG(0, "allow-gaps", &arg.allow_gaps, "join only some of the printed regions"),
        CLI_OUTPUT(&arg.output),
        CLI_END,
    };
    const struct cli_tool tool = {"tmrca-arg", "[STREAM]...",
                                  "Infer a dated tree sequence from variants and pairwise TMRCAs.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (arg.partial && (arg.text || arg.bridge))
        cli_misuse(
            "give --text and --bridge to the run that joins the summaries, not with --partial");
    return cli_status(infer_arg(&arg, &args));
}
