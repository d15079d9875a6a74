#include "analysis/scan/scores.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"

/* So many groups' windows are tested at a time, to fill the network's blocks. */
enum { GATHERED = 256 };

/* NO_INDEX unless it is a population. */
static uint32_t group_named(const struct scan_settings *settings, const char *name, size_t length)
{
    for (uint32_t g = 0; g < settings->group_names.count; g++) {
        const char *own = settings->group_names.items[g];
        if (strlen(own) == length && !strncmp(own, name, length))
            return !settings->rules.tested || settings->group_samples[g] ? g : NO_INDEX;
    }
    return NO_INDEX;
}

static int add_contrast(struct scores *scores, const char *text)
{
    const struct scan_settings *settings = scores->settings;
    size_t lead = strcspn(text, ",");
    const char *second = text + lead + (text[lead] == ',');
    uint32_t a = group_named(settings, text, lead);
    uint32_t b = group_named(settings, second, strlen(second));
    if (a == NO_INDEX || b == NO_INDEX || a == b)
        return fail("--contrast takes two populations of the stream's samples, not \"%s\"", text);
    for (size_t s = 0; s < scores->series_count; s++)
        if (scores->series[s].group == a && scores->series[s].less == b) return 0;
    scores->series[scores->series_count++] =
        (struct series){.name = xformat("%.*s-%s", (int)lead, text, second), .group = a, .less = b};
    return 0;
}

int scores_open(struct scores *scores, const struct scan_settings *settings,
                const struct scoring *scoring, bool calibrated)
{
    const struct strings *names = &settings->group_names, *contrasts = &scoring->contrasts;
    uint32_t groups = settings->rules.group_count;
    *scores = (struct scores){.settings = settings,
                              .scoring = scoring,
                              .series = NEW(struct series, groups + contrasts->count),
                              .series_count = groups,
                              .calibrated = calibrated};
    for (uint32_t g = 0; g < groups; g++)
        scores->series[g] = (struct series){
            .name = names->count ? xstrdup(names->items[g]) : NULL, .group = g, .less = NO_INDEX};
    for (size_t i = 0; i < contrasts->count; i++)
        if (add_contrast(scores, contrasts->items[i]) < 0) return -1;
    for (size_t s = 0; s < scores->series_count; s++)
        scores->series[s].significance =
            significance_new(1, (enum control)scoring->control, calibrated);
    return spool_open(&scores->rows);
}

void scores_free(struct scores *scores)
{
    for (size_t s = 0; s < scores->series_count; s++) {
        significance_free(scores->series[s].significance);
        FREE_ALL(scores->series[s].name, scores->series[s].ranked);
    }
    free(scores->series);
    spool_close(&scores->rows);
    *scores = (struct scores){0};
}

/* In the spool, a row has only the figures that it uses. */
static size_t row_size(const struct scores *scores)
{
    return offsetof(struct score, figures) + group_width(&scores->settings->rules) * sizeof(double);
}

/* Windows on their way through the test. */
struct gathered {
    size_t count, most;
    struct window *windows;
    size_t *blocks;   /* the first that each touches */
    size_t *tests;    /* the window whose surprises each has */
    double *figures;  /* by window and group */
    float *surprises; /* by window, group and age */
};

static void choose_age(struct score *score, const struct series *series, const float *surprises,
                       size_t ages, double tests)
{
    double best = NAN;
    for (uint32_t k = 0; k < ages; k++) {
        double surprise = surprises[series->group * ages + k];
        if (series->less != NO_INDEX)
            surprise = surprise_of_contrast(surprise, surprises[series->less * ages + k]);
        if (isnan(surprise) || surprise <= best) continue;
        best = surprise;
        score->best = k;
    }
    score->surprise = (float)surprise_of_best(best, tests);
}

static void add_score(struct scores *scores, const struct window_tester *tester,
                      const struct gathered *gathered, size_t w, size_t s)
{
    const struct scan_rules *rules = &scores->settings->rules;
    struct series *series = &scores->series[s];
    size_t width = group_width(rules), ages = scores->scoring->tests ? rules->age_count : 0;
    const double *figures = gathered->figures + w * rules->group_count * width;
    struct score score = {.window = gathered->windows[w], .series = s};
    for (size_t k = 0; k < width; k++) {
        double less = series->less == NO_INDEX ? 0 : figures[series->less * width + k];
        score.figures[k] = figures[series->group * width + k] + (k == SUM_CELLS ? less : -less);
    }
    choose_age(&score, series, gathered->surprises + gathered->tests[w] * rules->group_count * ages,
               ages, tester->tests);
    significance_add(series->significance, 0, gathered->blocks[w], score.surprise);
    scores->any_tested |= !isnan(score.surprise);
    if (scores->scoring->ranks && !isnan(score.figures[SUM_RECENT]))
        PUSH(series->ranked, series->scored, series->capacity, score.figures[SUM_RECENT]);
    spool_write(&scores->rows, &score, row_size(scores));
}

/* Positions that share a row of TMRCAs have the same test, unless the baseline moves between them.
 */
static bool repeats_last(const struct gathered *gathered, size_t w, size_t width)
{
    if (!w) return false;
    const struct window *window = &gathered->windows[w], *last = window - 1;
    const double *figures = gathered->figures + w * width;
    bool same = window->points == last->points && window->callable == last->callable &&
                window->deviation == last->deviation;
    for (const double *figure = figures; same && figure < figures + width; figure++)
        same = *figure == *(figure - width);
    return same;
}

static void gather(const struct scores *scores, struct window_tester *tester, struct spool *windows,
                   struct gathered *gathered)
{
    const struct scan_rules *rules = &scores->settings->rules;
    size_t width = rules->group_count * group_width(rules);
    for (gathered->count = 0; gathered->count < gathered->most; gathered->count++) {
        size_t w = gathered->count;
        struct window *window = &gathered->windows[w];
        double *figures = gathered->figures + w * width;
        if (!spool_read(windows, window, sizeof *window) ||
            !spool_read(windows, figures, width * sizeof *figures))
            break;
        bool tested = scores->scoring->tests && rules->age_count;
        bool moved = tested &&
                     baseline_move(&tester->baseline, window->contig,
                                   (struct interval){window->start, window->start + rules->window});
        gathered->blocks[w] = tester->baseline.first;
        bool repeated = !moved && !tester->observer && repeats_last(gathered, w, width);
        gathered->tests[w] = repeated ? gathered->tests[w - 1] : w;
        if (tested && gathered->tests[w] == w)
            test_window(tester, window, figures,
                        gathered->surprises + w * rules->group_count * rules->age_count);
    }
    window_tester_flush(tester);
}

static int descending(const void *a, const void *b)
{
    return compare_double(b, a);
}

int scores_make(struct scores *scores, struct windows *windows, const struct header *header)
{
    const struct scan_rules *rules = &scores->settings->rules;
    struct window_tester tester;
    window_tester_init(&tester, scores->settings, header, &windows->blocks);
    tester.observer = scores->scoring->observer;
    tester.context = scores->scoring->context;
    size_t most = 1 + GATHERED / rules->group_count, groups = most * rules->group_count;
    struct gathered gathered = {.most = most,
                                .windows = NEW(struct window, most),
                                .blocks = NEW(size_t, most),
                                .tests = NEW(size_t, most),
                                .figures = NEW(double, groups *group_width(rules)),
                                .surprises = NEW(float, groups * rules->age_count)};
    do {
        gather(scores, &tester, &windows->finished, &gathered);
        for (size_t w = 0; w < gathered.count; w++)
            for (size_t s = 0; s < scores->series_count; s++)
                add_score(scores, &tester, &gathered, w, s);
    } while (gathered.count == most);
    FREE_ALL(gathered.windows, gathered.blocks, gathered.tests, gathered.figures,
             gathered.surprises);
    window_tester_free(&tester);

    scores->contigs = &windows->contigs;
    for (struct series *s = scores->series; s < scores->series + scores->series_count; s++) {
        significance_settle(s->significance);
        sort_if_needed(s->ranked, s->scored, sizeof *s->ranked, descending);
    }
    return spool_status(&windows->finished) < 0 ? -1 : spool_status(&scores->rows);
}

bool scores_next(struct scores *scores, struct score *score)
{
    return spool_read(&scores->rows, score, row_size(scores));
}

static size_t count_above(const struct series *series, double value)
{
    return lower_bound(&value, series->ranked, series->scored, sizeof value, descending);
}

struct rank rank_of(const struct scores *scores, const struct score *score)
{
    const struct series *series = &scores->series[score->series];
    double recent = score->figures[SUM_RECENT];
    if (isnan(recent)) return (struct rank){NAN, NAN};
    double as_high = (double)count_above(series, nextafter(recent, -INFINITY));
    return (struct rank){1 + (double)count_above(series, recent), as_high / (double)series->scored};
}

struct verdict verdict_of(const struct scores *scores, const struct score *score)
{
    return significance_verdict(scores->series[score->series].significance, 0, score->surprise);
}
