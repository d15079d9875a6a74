/* tmrca-scan: the share of pairs that coalesce recently, along the genome. */
#include <stdlib.h>
#include <string.h>

#include "analysis/scan/scan.h"
#include "base/number.h"

enum { NOT_GIVEN = -1 };

static void add_threshold(struct scan_rules *rules, const char *text)
{
    double value;
    if (!parse_quantity(text, &value) || value < 1 || value > 1e8)
        cli_misuse("--recent takes generations from 1 to 1e8, parted by commas, not \"%s\"", text);
    if (rules->threshold_count == MOST_THRESHOLDS)
        cli_misuse("--recent takes at most %d thresholds", MOST_THRESHOLDS);
    for (uint32_t k = 0; k < rules->threshold_count; k++)
        if (rules->thresholds[k] == value) cli_misuse("--recent has %s twice", text);
    rules->thresholds[rules->threshold_count++] = value;
}

static void settle_rules(struct scan_options *o, struct strings *recent)
{
    struct scan_rules *rules = &o->rules;
    const struct population_options *populations = &o->populations;
    bool has_populations = populations->panel || populations->files.count;
    o->rules_given = recent->count || rules->window || rules->probabilities || has_populations;
    if (!recent->count) strings_add(recent, "4000");
    for (size_t i = 0; i < recent->count; i++)
        for (char *rest = recent->items[i]; rest;) add_threshold(rules, strsep(&rest, ","));

    if (rules->step && !rules->window) cli_misuse("--step goes with --window");
    if (!rules->window) rules->window = 1;
    if (!rules->step) rules->step = rules->window;
    if (rules->window % rules->step || rules->window / rules->step > MOST_STEPS_A_WINDOW)
        cli_misuse("--window must be a multiple of --step, by at most %d", MOST_STEPS_A_WINDOW);
    if (populations->between.count && !has_populations)
        cli_misuse("--between needs --population or --populations");
}

static void settle_style(struct scan_options *o)
{
    struct scan_style *style = &o->style;
    bool tunes_peaks =
        style->top != NOT_GIVEN || style->above != NOT_GIVEN || style->gap != NOT_GIVEN;
    if (tunes_peaks && !style->peaks) cli_misuse("--top, --above and --gap go with --peaks");
    if (style->top != NOT_GIVEN && style->above != NOT_GIVEN) cli_misuse("choose --top or --above");
    if (o->partial + style->bedgraph + (style->rank || style->peaks) > 1)
        cli_misuse("choose one of --partial, --bedgraph, and --rank or --peaks");
    if (o->partial && (o->least_callable != NOT_GIVEN || style->time_unit != NOT_GIVEN))
        cli_misuse("give --min-callable and --generation-time when merging, not with --partial");
    if (o->least_callable == NOT_GIVEN) o->least_callable = 0.5;
    if (style->time_unit == NOT_GIVEN) style->time_unit = 1;
    if (style->top == NOT_GIVEN) style->top = 0.01;
}

int main(int argc, char **argv)
{
    struct scan_options o = {
        .least_callable = NOT_GIVEN,
        .style = {.time_unit = NOT_GIVEN, .top = NOT_GIVEN, .above = NOT_GIVEN, .gap = NOT_GIVEN}};
    struct strings recent = {0};
    bool probabilities = false;
    const struct cli_option options[] = {
        CLI_LIST(0, "recent", "GENERATIONS", &recent, "thresholds, as in 500,2000 (default 4000)"),
        CLI_INT('w', "window", "BP", &o.rules.window, 1, 1e12,
                "score windows, not single positions"),
        CLI_INT(0, "step", "BP", &o.rules.step, 1, 1e12, "slide the windows by this much"),
        CLI_FLAG(0, "probabilities", &probabilities, "add up posterior probabilities, not means"),
        CLI_LIST(0, "population", "[NAME=]FILE", &o.populations.files,
                 "a population's samples; may repeat"),
        CLI_TEXT(0, "populations", "FILE", &o.populations.panel,
                 "a table of samples and populations"),
        CLI_LIST(0, "between", "A,B", &o.populations.between,
                 "also the pairs between two; may repeat"),
        CLI_REAL(0, "min-callable", "SHARE", &o.least_callable, 0, 1,
                 "no score below this (default 0.5)"),
        CLI_FLAG(0, "rank", &o.style.rank, "add each score's rank among all"),
        CLI_FLAG(0, "peaks", &o.style.peaks, "print merged runs of high scores"),
        CLI_REAL(0, "top", "SHARE", &o.style.top, 0, 1,
                 "peaks are this share of windows (default 0.01)"),
        CLI_REAL(0, "above", "SCORE", &o.style.above, 0, 1, "or those that reach this score"),
        CLI_INT(0, "gap", "BP", &o.style.gap, 0, 1e12, "merge peaks this close"),
        CLI_FLAG(0, "bedgraph", &o.style.bedgraph, "print the score as bedGraph"),
        CLI_FLAG(0, "partial", &o.partial, "write a summary for tmrca-scan to merge later"),
        CLI_FLAG(0, "allow-gaps", &o.allow_gaps, "merge only some of the printed regions"),
        CLI_GENERATION_TIME(&o.style.time_unit),
        CLI_OUTPUT(&o.output),
        CLI_END,
    };
    const struct cli_tool tool = {"tmrca-scan", "[STREAM...]",
                                  "Scan for selection: the share of pairs that coalesce recently.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    o.rules.probabilities = probabilities;
    settle_rules(&o, &recent);
    settle_style(&o);

    int result = scan_run(&o, &args);
    strings_free(&recent);
    strings_free(&o.populations.files);
    strings_free(&o.populations.between);
    return cli_status(result);
}
