#include "analysis/scan/scores.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"

double *scores_add(struct scores *scores, const char *contig, struct window window)
{
    struct strings *contigs = &scores->contigs;
    if (!contigs->count || strcmp(contigs->items[contigs->count - 1], contig) != 0)
        strings_add(contigs, contig);
    window.contig = contigs->count - 1;
    PUSH(scores->windows, scores->count, scores->window_capacity, window);
    size_t width = bin_width(scores->rules) - BIN_SUMS;
    RESERVE(scores->values, scores->value_capacity, scores->count * width);
    return scores->values + (scores->count - 1) * width;
}

void scores_clear(struct scores *scores)
{
    scores->count = 0;
}

void scores_free(struct scores *scores)
{
    for (size_t g = 0; scores->ranked && g < scores->rules->group_count; g++)
        free(scores->ranked[g]);
    strings_free(&scores->contigs);
    FREE_ALL(scores->windows, scores->values, scores->ranked, scores->scored);
    *scores = (struct scores){0};
}

static int descending(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

void scores_rank(struct scores *scores)
{
    scores->ranked = NEW(double *, scores->rules->group_count);
    scores->scored = NEW(size_t, scores->rules->group_count);
    for (size_t g = 0; g < scores->rules->group_count; g++) {
        double *ranked = scores->ranked[g] = NEW(double, scores->count);
        for (size_t w = 0; w < scores->count; w++) {
            double recent = scores_of(scores, w, g)[SUM_RECENT];
            if (!isnan(recent)) ranked[scores->scored[g]++] = recent;
        }
        qsort(ranked, scores->scored[g], sizeof *ranked, descending);
    }
}

static size_t count_above(const struct scores *scores, size_t group, double value)
{
    return lower_bound(&value, scores->ranked[group], scores->scored[group], sizeof value,
                       descending);
}

struct rank rank_of(const struct scores *scores, size_t group, double recent)
{
    if (isnan(recent)) return (struct rank){NAN, NAN};
    double as_high = (double)count_above(scores, group, nextafter(recent, -1));
    return (struct rank){1 + (double)count_above(scores, group, recent),
                         as_high / (double)scores->scored[group]};
}
