#include "analysis/scan/peaks.h"

#include <math.h>
#include <stdlib.h>

enum { POINT_GAP = 10000 }; /* within a peak of single positions, by default */

/* A share of 0 is never high. */
static bool is_high(const struct scores *scores, struct peak_rule rule, const struct score *score)
{
    const struct series *series = &scores->series[score->series];
    double recent = score->figures[SUM_RECENT];
    if (rule.test == PEAKS_SIGNIFICANT) return verdict_of(scores, score).q <= rule.limit;
    if (rule.test == PEAKS_ABOVE) return recent > 0 && recent >= rule.limit;
    double places = ceil(rule.limit * (double)series->scored * (1 - 1e-12));
    return recent > 0 && places >= 1 && recent >= series->ranked[(size_t)places - 1];
}

static double height(struct peak_rule rule, const struct score *score)
{
    return rule.test == PEAKS_SIGNIFICANT ? score->surprise : score->figures[SUM_RECENT];
}

struct peak *find_peaks(struct scores *scores, struct peak_rule rule, size_t *count)
{
    int64_t window = scores->settings->rules.window;
    int64_t gap = rule.gap >= 0 ? rule.gap : window == 1 ? POINT_GAP : 0;
    size_t *latest = NEW(size_t, scores->series_count); /* each one's last peak, from 1 */
    size_t capacity = 0;
    struct peak *peaks = NULL;
    *count = 0;
    for (struct score score = {0}; scores_next(scores, &score);) {
        if (!is_high(scores, rule, &score)) continue;
        int64_t start = score.window.start;
        struct peak *peak = peaks && latest[score.series] ? &peaks[latest[score.series] - 1] : NULL;
        if (!peak || peak->summit.window.contig != score.window.contig ||
            start > peak->last + window + gap) {
            PUSH(peaks, *count, capacity, (struct peak){score, start, start, 1});
            latest[score.series] = *count;
            continue;
        }
        if (height(rule, &score) > height(rule, &peak->summit)) peak->summit = score;
        peak->last = start;
        peak->windows++;
    }
    free(latest);
    return peaks;
}
