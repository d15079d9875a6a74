#include "analysis/scan/windows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int windows_open(struct windows *windows, const struct scan_rules *rules,
                 const struct header *header, double least_callable)
{
    *windows = (struct windows){
        .rules = rules,
        .samples = header->samples.count,
        .least_callable = least_callable,
        .blocks = {.rules = rules, .header = header, .least_callable = least_callable},
        .total = NEW(counter, bin_width(rules))};
    return spool_open(&windows->finished);
}

static void score_window(struct windows *windows)
{
    const struct scan_rules *rules = windows->rules;
    const counter *total = windows->total;
    double callable =
        (double)total[BIN_CALLABLE] / (double)windows->samples / (double)rules->window;
    struct window window = {
        .contig = windows->contigs.count - 1,
        .start = windows->next * rules->step,
        .points = (int64_t)total[BIN_POINTS],
        .data_end = windows->contig_end,
        .callable = callable,
        .deviation = rules->tested && total[BIN_POINTS] > 1 ? bin_map_deviation(total) : 0};
    windows->any_callable |= callable >= windows->least_callable;
    spool_write(&windows->finished, &window, sizeof window);
    for (size_t g = 0; g < rules->group_count; g++) {
        double figures[MOST_FIGURES];
        bin_figures(total, rules, g, figures);
        for (size_t k = SUM_TIME; callable < windows->least_callable && k < MOST_FIGURES; k++)
            figures[k] = NAN;
        spool_write(&windows->finished, figures, group_width(rules) * sizeof *figures);
    }
}

/* Score each window that has a bin and ends before the bin at `index`. */
static void close_before(struct windows *windows, int64_t index)
{
    size_t width = bin_width(windows->rules);
    int64_t bins_a_window = windows->rules->window / windows->rules->step;
    while (windows->first < windows->end && windows->next + bins_a_window <= index) {
        score_window(windows);
        windows->next++;
        for (; windows->first < windows->end; windows->first += width) {
            const counter *bin = windows->waiting + windows->first;
            if ((int64_t)bin[BIN_INDEX] >= windows->next) break;
            for (size_t i = BIN_POINTS; i < width; i++) windows->total[i] -= bin[i];
        }
    }
    if (windows->first == windows->end) windows->next = MAX(index - bins_a_window + 1, 0);
}

static void add_bin(struct windows *windows, const counter *bin, size_t width)
{
    close_before(windows, (int64_t)bin[BIN_INDEX]);
    if (windows->first > windows->end / 2) {
        windows->end -= windows->first;
        memmove(windows->waiting, windows->waiting + windows->first, windows->end * sizeof *bin);
        windows->first = 0;
    }
    RESERVE(windows->waiting, windows->capacity, windows->end + width);
    memcpy(windows->waiting + windows->end, bin, width * sizeof *bin);
    windows->end += width;
    for (size_t i = BIN_POINTS; i < width; i++) windows->total[i] += bin[i];
}

int windows_add(struct windows *windows, const struct chunk *chunk, const struct bins *bins)
{
    struct strings *contigs = &windows->contigs;
    if (!contigs->count || strcmp(contigs->items[contigs->count - 1], chunk->contig) != 0) {
        close_before(windows, INT64_MAX);
        strings_add(contigs, chunk->contig);
    }
    windows->contig_end = chunk->core.end;
    for (size_t b = 0; b < bins->count; b++) {
        add_bin(windows, bin_at(bins, b), bins->width);
        if (windows->rules->age_count)
            baseline_blocks_add(&windows->blocks, contigs->count - 1, bin_at(bins, b));
    }
    return spool_status(&windows->finished);
}

int windows_finish(struct windows *windows)
{
    close_before(windows, INT64_MAX);
    baseline_blocks_finish(&windows->blocks);
    return spool_rewind(&windows->finished);
}

void windows_free(struct windows *windows)
{
    spool_close(&windows->finished);
    strings_free(&windows->contigs);
    baseline_blocks_free(&windows->blocks);
    FREE_ALL(windows->total, windows->waiting);
    *windows = (struct windows){0};
}
