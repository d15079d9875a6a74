#include "analysis/scan/print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_header(const struct scores *scores, const struct scan_style *style,
                         struct output *out)
{
    const struct scan_rules *rules = &scores->settings->rules;
    output_printf(out, "chrom\tstart\tend\trecent\tmean_tmrca\tcallable\tpoints\tpairs");
    for (uint32_t k = 1; k < rules->threshold_count; k++)
        output_printf(out, "\trecent_%.10g", rules->thresholds[k]);
    output_printf(out, "%s%s%s%s\n", scores->scoring->ranks ? "\trank\ttop" : "",
                  style->peaks ? "\tsummit\twindows" : "",
                  scores->series->name ? "\tpopulation" : "",
                  rules->tested ? "\tp\tq\tbest_age" : "");
}

/* A window is printed as a peak of its own. */
static void print_row(const struct scores *scores, const struct scan_style *style,
                      const struct peak *peak, struct output *out)
{
    const struct scan_rules *rules = &scores->settings->rules;
    const struct score *score = &peak->best;
    const double *figures = score->figures;
    output_text(out, scores->contigs->items[score->window.contig]);
    output_integer(out, peak->first + 1);
    output_integer(out, peak->last + rules->window);
    output_real(out, figures[SUM_RECENT]);
    output_real(out, figures[SUM_TIME] * style->time_unit);
    output_real(out, score->window.callable);
    output_integer(out, score->window.points);
    output_real(out, figures[SUM_CELLS]);
    for (uint32_t k = 1; k < rules->threshold_count; k++) output_real(out, figures[SUM_RECENT + k]);
    if (scores->scoring->ranks) {
        struct rank rank = rank_of(scores, score);
        output_real(out, rank.place);
        output_real(out, rank.top);
    }
    if (style->peaks) {
        output_integer(out, peak->summit + (rules->window + 1) / 2);
        output_integer(out, peak->windows);
    }
    if (scores->series->name) output_text(out, scores->series[score->series].name);
    if (rules->tested) {
        struct verdict verdict = verdict_of(scores, score);
        output_real(out, verdict.p);
        output_real(out, verdict.q);
        output_real(out, score->surprise > 0 ? rules->ages[score->best] : NAN);
    }
    output_end_row(out);
}

static void print_table(struct scores *scores, const struct scan_style *style, struct output *out)
{
    for (struct peak row = {0}; output_status(out) == 0 && scores_next(scores, &row.best);) {
        row.first = row.last = row.best.window.start;
        print_row(scores, style, &row, out);
    }
}

static void print_peaks(struct scores *scores, const struct scan_style *style, struct output *out)
{
    const struct peak_rule untested = {PEAKS_TOP, DEFAULT_TOP, style->peak_rule.gap};
    bool lacks_test = style->peak_rule.test == PEAKS_SIGNIFICANT && !scores->any_tested;
    if (lacks_test) report_warning("no window has a p, so peaks are the highest 1%% of windows");
    size_t count;
    struct peak *peaks = find_peaks(scores, lacks_test ? untested : style->peak_rule, &count);
    for (size_t i = 0; i < count; i++) print_row(scores, style, &peaks[i], out);
    free(peaks);
}

static void print_track_line(struct output *out, const char *name)
{
    char *line = xformat("track type=bedGraph name=\"%s\"", name);
    for (char *c = strchr(line, '"') + 1; c[1]; c++)
        if (*c == '"') *c = '\'';
    output_line(out, line);
    free(line);
}

/* Intervals must not overlap, so a sliding window is shown by its middle step. */
static int print_track(struct scores *scores, size_t series, struct output *out)
{
    const struct scan_rules *rules = &scores->settings->rules;
    if (spool_rewind(&scores->rows) < 0) return -1;
    if (scores->series_count > 1) print_track_line(out, scores->series[series].name);
    for (struct score score; scores_next(scores, &score);) {
        const struct window *window = &score.window;
        int64_t start = window->start + (rules->window - rules->step) / 2;
        double recent = score.figures[SUM_RECENT];
        if (score.series != series || isnan(recent) || start >= window->data_end) continue;
        output_text(out, scores->contigs->items[window->contig]);
        output_integer(out, start);
        output_integer(out, MIN(start + rules->step, window->data_end));
        output_real(out, recent);
        output_end_row(out);
    }
    return spool_status(&scores->rows);
}

int print_scan(struct scores *scores, const struct scan_style *style, struct output *out)
{
    if (style->bedgraph) {
        for (size_t s = 0; s < scores->series_count; s++)
            if (print_track(scores, s, out) < 0) return -1;
        return 0;
    }
    if (spool_rewind(&scores->rows) < 0) return -1;
    print_header(scores, style, out);
    (style->peaks ? print_peaks : print_table)(scores, style, out);
    return spool_status(&scores->rows);
}
