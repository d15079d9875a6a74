#include "analysis/scan/windows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/scan/lanes.h"

static void score_window(struct windows *windows)
{
    const struct scan_rules *rules = windows->rules;
    const counter *total = windows->total;
    int64_t start = windows->next * rules->step;
    double callable =
        (double)total[BIN_CALLABLE] / (double)windows->samples / (double)rules->window;
    struct window window = {.start = start,
                            .data_end = windows->contig_end,
                            .points = (int64_t)total[BIN_POINTS],
                            .callable = callable};
    windows->any_callable |= callable >= windows->least_callable;
    double *values = scores_add(windows->scores, windows->contig, window);
    for (size_t i = 0; i < rules->group_count * group_width(rules); i += group_width(rules)) {
        const counter *sums = total + BIN_SUMS + i;
        double cells = (double)sums[SUM_CELLS];
        double scored = cells > 0 && callable >= windows->least_callable ? cells : NAN;
        values[i + SUM_CELLS] = cells / (double)MAX(window.points, 1);
        values[i + SUM_TIME] = (double)sums[SUM_TIME] / TIME_UNITS / scored;
        for (size_t k = SUM_RECENT; k < group_width(rules); k++)
            values[i + k] = (double)sums[k] / RECENT_UNITS / scored;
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

void windows_add(struct windows *windows, const struct chunk *chunk, const struct bins *bins)
{
    if (!windows->total) windows->total = NEW(counter, bin_width(windows->rules));
    if (!windows->contig || strcmp(windows->contig, chunk->contig) != 0) {
        windows_finish(windows);
        free(windows->contig);
        windows->contig = xstrdup(chunk->contig);
    }
    windows->contig_end = chunk->core.end;
    for (size_t b = 0; b < bins->count; b++) add_bin(windows, bin_at(bins, b), bins->width);
}

void windows_finish(struct windows *windows)
{
    close_before(windows, INT64_MAX);
}

void windows_free(struct windows *windows)
{
    free(windows->contig);
    free(windows->total);
    free(windows->waiting);
    *windows = (struct windows){0};
}
