/* selectvar: a test of neutrality and a selection coefficient for every variant. */
#include "analysis/selection/run.h"
#include "analysis/selection/significance.h"

int main(int argc, char **argv)
{
    struct variant_options variants = {0};
    int control = -1;
    const struct cli_option options[] = {
        CLI_TEXT(0, "sites", "FILE", &variants.sites,
                 "list only these variants: contig and position, or ID"),
        CLI_CONTROL(&control),
        CLI_FLAG(0, "partial", &variants.partial,
                 "write a summary of these shards, to merge later"),
        CLI_FLAG(0, "allow-gaps", &variants.allow_gaps, "merge only some of the printed regions"),
        CLI_OUTPUT(&variants.output),
        CLI_END,
    };
    const struct cli_tool tool = {"selectvar", "[STREAM]...",
                                  "Test every variant for selection, and estimate its advantage.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (variants.partial && (variants.sites || control >= 0))
        cli_misuse("give --sites and --control to the run that merges the summaries, not with "
                   "--partial");
    return cli_status(select_variants(&variants, MAX(control, CONTROL_AUTO), &args));
}
