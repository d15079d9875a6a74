#include "analysis/scan/scan.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/scan/tally.h"
#include "stream/summary.h"

static const char CONSUMER[] = "tmrca-scan";

struct scan {
    const struct scan_options *options;
    struct merge merge;
    struct summary_source source;
    struct bytes stored;
    struct scan_settings settings;
    struct scan_tally *tally; /* NULL when summaries are read */
    struct bins bins;
};

/* Options that are repeated must be the summary's own, as its release would have stored them. */
static int adopt_summary_settings(struct scan *scan)
{
    const struct bytes *stored = &scan->source.settings;
    struct scan_settings given = scan->settings;
    scan->settings = (struct scan_settings){0};
    bool sound = settings_decode(&scan->settings, stored);
    given.rules.tested = scan->settings.rules.tested;
    scan->stored = settings_encode(&given);
    settings_free(&given);
    if (!sound) return fail("%s is damaged: bad settings", scan->merge.name);
    if (!scan->options->rules_given || bytes_equal(stored, &scan->stored)) return 0;
    return fail("%s was made with other thresholds, windows or populations: repeat all its "
                "options, or none",
                scan->merge.name);
}

static int prepare(struct scan *scan, int threads)
{
    const struct header *header = scan->merge.header;
    scan->settings.rules = scan->options->rules;
    if (summary_read_source(&scan->merge, CONSUMER, &scan->source) < 0 ||
        settings_set_groups(&scan->settings, &scan->options->populations, header) < 0)
        return -1;
    settings_set_ages(&scan->settings, scan->options->thresholds_given, header);
    if (header->content == CONTENT_SUMMARY) return adopt_summary_settings(scan);
    if (scan->settings.rules.probabilities && !(header->planes & PLANE_SHAPE))
        return fail("%s has TMRCAs without posterior distributions: leave out --probabilities",
                    scan->merge.name);
    if (header->pair_choice == PAIRS_NEAR)
        report_note("near neighbours are left out: only the random pairs are scanned");
    if (!scan->settings.rules.age_count)
        report_note("these pairs are no fair sample, so there is no p");
    scan->source.settings = scan->stored = settings_encode(&scan->settings);
    scan->tally = scan_tally_new(&scan->settings, &scan->merge, threads);
    return 0;
}

static int add_part(void *context, const struct bytes *part)
{
    struct scan *scan = context;
    const struct chunk *chunk = &scan->merge.chunk;
    if (bins_add_summary(&scan->bins, &scan->settings.rules, chunk, part)) return 0;
    return fail("a partial summary is damaged at %s:%lld", chunk->contig,
                (long long)chunk->core.start + 1);
}

/* The bins of the next chunk: 1, or 0 at the end, or -1. */
static int next_bins(struct scan *scan)
{
    struct merge *merge = &scan->merge;
    int got = merge_chunk(merge);
    if (got <= 0) return got;
    bins_free(&scan->bins);
    if (!scan->tally) return summary_parts(merge, add_part, scan) < 0 ? -1 : 1;
    if (bins_lay_out(&scan->bins, &scan->settings.rules, &merge->chunk,
                     merge->header->samples.count) < 0)
        return -1;
    return scan_tally_chunk(scan->tally, &scan->bins) < 0 ? -1 : 1;
}

static int write_partial(struct scan *scan, const char *command)
{
    struct summary_writer *writer =
        summary_open(scan->options->output, &scan->merge, CONSUMER, &scan->source, command);
    int got = writer ? 0 : -1;
    while (got == 0 && (got = next_bins(scan)) > 0) {
        const struct bins *bins = &scan->bins;
        struct bytes payload = {(uint8_t *)bins->counters,
                                bins->count * bins->width * sizeof(counter), 0};
        got = summary_write(writer, &scan->merge, &payload, DROP_DATA);
    }
    return summary_close(writer, got);
}

static void note_groups_with_pairs(const struct scan *scan, bool *has_pairs)
{
    const struct scan_rules *rules = &scan->settings.rules;
    for (size_t g = 0; g < rules->group_count; g++)
        for (size_t b = 0; !has_pairs[g] && b < scan->bins.count; b++)
            has_pairs[g] =
                bin_at(&scan->bins, b)[bin_lead(rules) + g * group_width(rules) + SUM_CELLS] > 0;
}

static int expect_pairs(const struct scan *scan, const bool *has_pairs)
{
    const struct strings *names = &scan->settings.group_names;
    bool any = false;
    for (size_t g = 0; g < scan->settings.rules.group_count; g++) {
        any |= has_pairs[g];
        if (!has_pairs[g] && names->count)
            report_warning("the stream has no pairs for %s", names->items[g]);
    }
    return any ? 0 : fail("%s has no TMRCAs to scan", scan->merge.name);
}

static int read_windows(struct scan *scan, struct windows *windows)
{
    bool *has_pairs = NEW(bool, scan->settings.rules.group_count);
    int got = 0;
    while (got == 0 && (got = next_bins(scan)) > 0) {
        note_groups_with_pairs(scan, has_pairs);
        got = windows_add(windows, &scan->merge.chunk, &scan->bins);
    }
    if (got == 0) got = expect_pairs(scan, has_pairs);
    if (got == 0) got = windows_finish(windows);
    if (got == 0 && !windows->any_callable)
        report_warning("no window has enough observed sequence for a score: use a shorter "
                       "--window, or a lower --min-callable");
    free(has_pairs);
    return got;
}

static int write_result(struct scan *scan)
{
    const struct scan_options *options = scan->options;
    const struct header *header = scan->merge.header;
    struct output *out = output_open(options->output, OUTPUT_TEXT);
    if (!out) return -1;
    struct scores scores;
    struct windows windows = {0};
    int result = scores_open(&scores, &scan->settings, &options->scoring,
                             tests_are_calibrated(header, scan->source.method));
    if (result == 0)
        result = windows_open(&windows, &scan->settings.rules, header, options->least_callable);
    if (result == 0) result = read_windows(scan, &windows);
    if (result == 0) result = scores_make(&scores, &windows, header);
    if (result == 0 && scores.any_tested && !scores.calibrated) note_uncalibrated();
    if (result == 0) result = print_scan(&scores, &options->style, out);
    scores_free(&scores);
    windows_free(&windows);
    return output_close(out, result);
}

int scan_run(const struct scan_options *options, const struct cli_args *args)
{
    struct scan scan = {.options = options};
    int result = merge_open(&scan.merge, args->operands, args->count,
                            summary_rule(options->partial, options->allow_gaps));
    scan.merge.sparse = true;
    if (result == 0) result = prepare(&scan, args->threads);
    if (result == 0)
        result = options->partial ? write_partial(&scan, args->command) : write_result(&scan);
    bins_free(&scan.bins);
    scan_tally_free(scan.tally);
    settings_free(&scan.settings);
    free(scan.stored.data);
    merge_close(&scan.merge);
    return result;
}
