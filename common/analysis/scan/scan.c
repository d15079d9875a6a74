#include "analysis/scan/scan.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/scan/tally.h"
#include "analysis/scan/windows.h"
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

static int adopt_summary_settings(struct scan *scan)
{
    const struct bytes *stored = &scan->source.settings;
    if (scan->options->rules_given && !bytes_equal(stored, &scan->stored))
        return fail("%s was made with other thresholds, windows or populations: repeat all its "
                    "options, or none",
                    scan->merge.name);
    if (settings_decode(&scan->settings, stored)) return 0;
    return fail("%s is damaged: bad settings", scan->merge.name);
}

static int prepare(struct scan *scan, int threads)
{
    const struct header *header = scan->merge.header;
    scan->settings.rules = scan->options->rules;
    if (summary_read_source(&scan->merge, CONSUMER, &scan->source) < 0 ||
        settings_set_groups(&scan->settings, &scan->options->populations, header) < 0)
        return -1;
    scan->stored = settings_encode(&scan->settings);
    if (header->content == CONTENT_SUMMARY) return adopt_summary_settings(scan);
    if (scan->settings.rules.probabilities && !(header->planes & PLANE_SHAPE))
        return fail("%s has TMRCAs without posterior distributions: leave out --probabilities",
                    scan->merge.name);
    if (header->pair_choice == PAIRS_NEAR)
        report_note("near neighbours are left out: only the random pairs are scanned");
    scan->source.settings = scan->stored;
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
                bin_at(&scan->bins, b)[BIN_SUMS + g * group_width(rules) + SUM_CELLS] > 0;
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

static int write_result(struct scan *scan)
{
    const struct scan_rules *rules = &scan->settings.rules;
    struct scan_printer printer = {&scan->options->style, &scan->settings,
                                   output_open(scan->options->output, OUTPUT_TEXT)};
    if (!printer.out) return -1;
    struct scores scores = {.rules = rules};
    struct windows windows = {.rules = rules,
                              .samples = scan->merge.header->samples.count,
                              .least_callable = scan->options->least_callable,
                              .scores = &scores};
    bool *has_pairs = NEW(bool, rules->group_count);
    print_scan_header(&printer);
    int got = 0;
    while (got == 0 && (got = next_bins(scan)) > 0) {
        note_groups_with_pairs(scan, has_pairs);
        windows_add(&windows, &scan->merge.chunk, &scan->bins);
        print_scan_early(&printer, &scores);
        got = output_flush(printer.out);
    }
    if (got == 0) got = expect_pairs(scan, has_pairs);
    if (got == 0) {
        windows_finish(&windows);
        if (!windows.any_callable)
            report_warning("no window has enough observed sequence for a score: use a shorter "
                           "--window, or a lower --min-callable");
        print_scan(&printer, &scores);
    }
    free(has_pairs);
    windows_free(&windows);
    scores_free(&scores);
    return output_close(printer.out, got);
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
