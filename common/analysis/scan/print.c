#include "analysis/scan/print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { POINT_GAP = 10000 }; /* within a peak of single positions, by default */

/* A window, or a run of them with the scores of its highest. */
struct row {
    size_t first, last, summit, group;
    int64_t windows;
};

void print_scan_header(const struct scan_printer *printer)
{
    const struct scan_style *style = printer->style;
    const struct scan_rules *rules = &printer->settings->rules;
    if (style->bedgraph) return;
    output_printf(printer->out, "chrom\tstart\tend\trecent\tmean_tmrca\tcallable\tpoints\tpairs");
    for (uint32_t k = 1; k < rules->threshold_count; k++)
        output_printf(printer->out, "\trecent_%.10g", rules->thresholds[k]);
    output_printf(printer->out, "%s%s%s\n", style->rank || style->peaks ? "\trank\ttop" : "",
                  style->peaks ? "\tsummit\twindows" : "",
                  printer->settings->group_names.count ? "\tpopulation" : "");
}

static void print_row(const struct scan_printer *printer, const struct scores *scores,
                      struct row row)
{
    const struct scan_rules *rules = scores->rules;
    const struct window *summit = &scores->windows[row.summit];
    const double *values = scores_of(scores, row.summit, row.group);
    struct output *out = printer->out;
    output_text(out, scores->contigs.items[summit->contig]);
    output_integer(out, scores->windows[row.first].start + 1);
    output_integer(out, scores->windows[row.last].start + rules->window);
    output_real(out, values[SUM_RECENT]);
    output_real(out, values[SUM_TIME] * printer->style->time_unit);
    output_real(out, summit->callable);
    output_integer(out, summit->points);
    output_real(out, values[SUM_CELLS]);
    for (uint32_t k = 1; k < rules->threshold_count; k++) output_real(out, values[SUM_RECENT + k]);
    if (scores->ranked) {
        struct rank rank = rank_of(scores, row.group, values[SUM_RECENT]);
        output_real(out, rank.place);
        output_real(out, rank.top);
    }
    if (printer->style->peaks) {
        output_integer(out, summit->start + (rules->window + 1) / 2);
        output_integer(out, row.windows);
    }
    if (printer->settings->group_names.count)
        output_text(out, printer->settings->group_names.items[row.group]);
    output_end_row(out);
}

static void print_table(const struct scan_printer *printer, const struct scores *scores)
{
    for (size_t w = 0; w < scores->count; w++)
        for (size_t g = 0; g < scores->rules->group_count; g++)
            print_row(printer, scores, (struct row){w, w, w, g, 1});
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
static void print_bedgraph(const struct scan_printer *printer, const struct scores *scores)
{
    const struct scan_rules *rules = scores->rules;
    for (size_t g = 0; g < rules->group_count; g++) {
        if (rules->group_count > 1)
            print_track_line(printer->out, printer->settings->group_names.items[g]);
        for (size_t w = 0; w < scores->count; w++) {
            const struct window *window = &scores->windows[w];
            int64_t start = window->start + (rules->window - rules->step) / 2;
            double recent = scores_of(scores, w, g)[SUM_RECENT];
            if (isnan(recent) || start >= window->data_end) continue;
            output_text(printer->out, scores->contigs.items[window->contig]);
            output_integer(printer->out, start);
            output_integer(printer->out, MIN(start + rules->step, window->data_end));
            output_real(printer->out, recent);
            output_end_row(printer->out);
        }
    }
}

/* The lowest score that belongs in a peak. A share of 0 never does. */
static double peak_floor(const struct scan_style *style, const struct scores *scores, size_t group)
{
    double places = ceil(style->top * (double)scores->scored[group] * (1 - 1e-12));
    double least = style->above >= 0 ? style->above
                   : places >= 1     ? scores->ranked[group][(size_t)places - 1]
                                     : INFINITY;
    return fmax(least, nextafter(0, 1));
}

static struct row extend_peak(const struct scores *scores, struct row peak, double least,
                              int64_t gap)
{
    for (size_t w = peak.first + 1; w < scores->count; w++) {
        const struct window *last = &scores->windows[peak.last], *next = &scores->windows[w];
        if (next->contig != last->contig || next->start > last->start + scores->rules->window + gap)
            break;
        double recent = scores_of(scores, w, peak.group)[SUM_RECENT];
        if (!(recent >= least)) continue;
        if (recent > scores_of(scores, peak.summit, peak.group)[SUM_RECENT]) peak.summit = w;
        peak.last = w;
        peak.windows++;
    }
    return peak;
}

static void print_peaks(const struct scan_printer *printer, const struct scores *scores)
{
    int64_t gap = printer->style->gap;
    if (gap < 0) gap = scores->rules->window == 1 ? POINT_GAP : 0;
    size_t *unclaimed = NEW(size_t, scores->rules->group_count);
    for (size_t w = 0; w < scores->count; w++)
        for (size_t g = 0; g < scores->rules->group_count; g++) {
            double least = peak_floor(printer->style, scores, g);
            if (w < unclaimed[g] || !(scores_of(scores, w, g)[SUM_RECENT] >= least)) continue;
            struct row peak = extend_peak(scores, (struct row){w, w, w, g, 1}, least, gap);
            print_row(printer, scores, peak);
            unclaimed[g] = peak.last + 1;
        }
    free(unclaimed);
}

void print_scan(const struct scan_printer *printer, struct scores *scores)
{
    const struct scan_style *style = printer->style;
    if (style->rank || style->peaks) scores_rank(scores);
    (style->bedgraph ? print_bedgraph : style->peaks ? print_peaks : print_table)(printer, scores);
}

void print_scan_early(const struct scan_printer *printer, struct scores *scores)
{
    const struct scan_style *style = printer->style;
    if (style->rank || style->peaks || (style->bedgraph && scores->rules->group_count > 1)) return;
    print_scan(printer, scores);
    scores_clear(scores);
}
