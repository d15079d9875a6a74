/* datevar: the age of every variant, from pairwise TMRCAs. */
#include "analysis/ages/run.h"

int main(int argc, char **argv)
{
    struct age_options ages = {.rule = RULE_BEST, .format = -1};
    struct variant_options *variants = &ages.variants;
    bool definitions = false;
    const struct cli_option options[] = {
        CLI_CHOICE(0, "rule", AGE_RULES, &ages.rule,
                   "how to estimate; by default calibrated, where that is possible"),
        CLI_TEXT(0, "sites", "FILE", &variants->sites,
                 "only these variants: contig and position, or ID"),
        CLI_CHOICE('O', "format", LISTING_FORMATS, &ages.format,
                   "by default a table, or what the name given to -o implies"),
        CLI_FLAG(0, "info-header", &definitions, "print the header lines for bcftools annotate -h"),
        CLI_FLAG(0, "partial", &variants->partial,
                 "write a summary of these shards, to merge later"),
        CLI_FLAG(0, "allow-gaps", &variants->allow_gaps, "merge only some of the printed regions"),
        CLI_GENERATION_TIME(&ages.generation_time),
        CLI_OUTPUT(&variants->output),
        CLI_END,
    };
    const struct cli_tool tool = {"datevar", "[STREAM]...",
                                  "Estimate the age of every variant from pairwise TMRCAs.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (definitions) return cli_status(listing_definitions(variants->output, ages.generation_time));
    if (variants->partial &&
        (ages.rule != RULE_BEST || variants->sites || ages.format >= 0 || ages.generation_time > 0))
        cli_misuse("give --rule, --sites, --format and --generation-time to the run that merges "
                   "the summaries, not with --partial");
    if (ages.format < 0) ages.format = (int)listing_format_of(variants->output);
    return cli_status(date_variants(&ages, &args));
}
