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

/* A series' latest peak, and at each age the window of it that has the highest share. */
struct open_peak {
    size_t number; /* from 1 */
    struct {
        double share;
        int64_t start;
    } highest[MOST_THRESHOLDS];
};

/* The least p lies where recombination makes a clade most surprising, often to one side of the
 * sweep. The share at that p's age places it better. */
static void add_window(struct peak *peak, struct open_peak *open, const struct scan_rules *rules,
                       struct peak_rule rule, const struct score *score)
{
    const double *shares = score->figures + ages_lead(rules);
    for (size_t k = 0; k < rules->age_count; k++)
        if (!peak->windows || shares[k] > open->highest[k].share)
            open->highest[k].share = shares[k], open->highest[k].start = score->window.start;
    if (!peak->windows++ || height(rule, score) > height(rule, &peak->best)) peak->best = *score;
    peak->last = score->window.start;
    peak->summit = rule.test == PEAKS_SIGNIFICANT ? open->highest[peak->best.best].start
                                                  : peak->best.window.start;
}

struct peak *find_peaks(struct scores *scores, struct peak_rule rule, size_t *count)
{
    const struct scan_rules *rules = &scores->settings->rules;
    int64_t gap = rule.gap >= 0 ? rule.gap : rules->window == 1 ? POINT_GAP : 0;
    struct open_peak *latest = NEW(struct open_peak, scores->series_count);
    size_t capacity = 0;
    struct peak *peaks = NULL;
    *count = 0;
    for (struct score score = {0}; scores_next(scores, &score);) {
        if (!is_high(scores, rule, &score)) continue;
        struct open_peak *open = &latest[score.series];
        const struct peak *last = peaks && open->number ? &peaks[open->number - 1] : NULL;
        if (!last || last->best.window.contig != score.window.contig ||
            score.window.start > last->last + rules->window + gap) {
            PUSH(peaks, *count, capacity, (struct peak){.first = score.window.start});
            open->number = *count;
        }
        add_window(&peaks[open->number - 1], open, rules, rule, &score);
    }
    free(latest);
    return peaks;
}
