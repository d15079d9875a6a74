/* tmrca-scan: the share of pairs that coalesce recently, along the genome. */
#include <stdlib.h>
#include <string.h>

#include "analysis/scan/scan.h"
#include "base/number.h"

enum { NOT_GIVEN = -1 };

static void add_threshold(struct scan_rules *rules, const char *text)
{
    double value;
    if (!parse_quantity(text, &value) || value < 1 || value > MOST_THRESHOLD)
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
    o->thresholds_given = recent->count;
    o->rules_given = recent->count || rules->window || rules->probabilities || populations->panel ||
                     populations->files.count || populations->between.count;
    if (!recent->count) strings_add(recent, "4000");
    for (size_t i = 0; i < recent->count; i++)
        for (char *rest = recent->items[i]; rest;) add_threshold(rules, strsep(&rest, ","));

    if (rules->step && !rules->window) cli_misuse("--step goes with --window");
    if (!rules->window) rules->window = 1;
    if (!rules->step) rules->step = rules->window;
    if (rules->window % rules->step || rules->window / rules->step > MOST_STEPS_A_WINDOW)
        cli_misuse("--window must be a multiple of --step, by at most %d", MOST_STEPS_A_WINDOW);
}

static void settle_peaks(struct scan_style *style, const double *limits)
{
    struct peak_rule *rule = &style->peak_rule;
    int given = 0;
    rule->limit = DEFAULT_FDR;
    for (enum peak_test test = PEAKS_SIGNIFICANT; test <= PEAKS_ABOVE; test++) {
        if (limits[test] == NOT_GIVEN) continue;
        *rule = (struct peak_rule){test, limits[test], rule->gap};
        given++;
    }
    if ((given || rule->gap != NOT_GIVEN) && !style->peaks)
        cli_misuse("--fdr, --top, --above and --gap go with --peaks");
    if (given > 1) cli_misuse("choose --fdr, --top or --above");
}

static void settle_style(struct scan_options *o)
{
    struct scan_style *style = &o->style;
    struct scoring *scoring = &o->scoring;
    scoring->ranks |= style->peaks;
    scoring->tests = !style->bedgraph;
    if (o->partial + style->bedgraph + scoring->ranks > 1)
        cli_misuse("choose one of --partial, --bedgraph, and --rank or --peaks");
    if (o->partial && (o->least_callable != NOT_GIVEN || style->time_unit != NOT_GIVEN ||
                       scoring->control != NOT_GIVEN || scoring->contrasts.count))
        cli_misuse("give --contrast, --control, --min-callable and --generation-time when merging, "
                   "not with --partial");
    if (o->least_callable == NOT_GIVEN) o->least_callable = 0.5;
    if (style->time_unit == NOT_GIVEN) style->time_unit = 1;
    if (scoring->control == NOT_GIVEN) scoring->control = CONTROL_AUTO;
}

int main(int argc, char **argv)
{
    struct scan_options o = {.least_callable = NOT_GIVEN,
                             .scoring.control = NOT_GIVEN,
                             .style = {.time_unit = NOT_GIVEN, .peak_rule.gap = NOT_GIVEN}};
    double limits[] = {NOT_GIVEN, NOT_GIVEN, NOT_GIVEN}; /* by enum peak_test */
    struct strings recent = {0};
    bool probabilities = false;
    const struct cli_option options[] = {
        CLI_LIST(0, "recent", "GENERATIONS", &recent,
                 "thresholds to count and test, as in 500,2000"),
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
        CLI_LIST(0, "contrast", "A,B", &o.scoring.contrasts,
                 "also test for a sweep in A and not B; may repeat"),
        CLI_CONTROL(&o.scoring.control),
        CLI_REAL(0, "min-callable", "SHARE", &o.least_callable, 0, 1,
                 "no score below this (default 0.5)"),
        CLI_FLAG(0, "rank", &o.scoring.ranks, "add each score's rank among all"),
        CLI_FLAG(0, "peaks", &o.style.peaks, "print merged runs of significant windows"),
        CLI_REAL(0, "fdr", "Q", &limits[PEAKS_SIGNIFICANT], 0, 1,
                 "which have at most this q (default 0.05)"),
        CLI_REAL(0, "top", "SHARE", &limits[PEAKS_TOP], 0, 1, "or are this share of the highest"),
        CLI_REAL(0, "above", "SCORE", &limits[PEAKS_ABOVE], 0, 1, "or reach this score"),
        CLI_INT(0, "gap", "BP", &o.style.peak_rule.gap, 0, 1e12, "merge peaks this close"),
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
    settle_peaks(&o.style, limits);
    settle_style(&o);

    int result = scan_run(&o, &args);
    strings_free(&recent);
    strings_free(&o.scoring.contrasts);
    strings_free(&o.populations.files);
    strings_free(&o.populations.between);
    return cli_status(result);
}
