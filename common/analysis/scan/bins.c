#include "analysis/scan/bins.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/scan/lanes.h"
#include "base/order.h"

enum { MOST_COUNTERS = 1 << 25 }; /* in one chunk: 512 MiB */
static const double MOST_MORGANS = 1e8;

void bins_free(struct bins *bins)
{
    free(bins->counters);
    *bins = (struct bins){0};
}

double bin_map_mean(const counter *bin)
{
    return (double)(__int128_t)bin[BIN_MAP] / (double)bin[BIN_POINTS] / MAP_UNITS;
}

/* Sums wrap around, but those of squares about a whole number near the mean come out exact. */
double bin_map_deviation(const counter *bin)
{
    counter points = bin[BIN_POINTS], sum = bin[BIN_MAP];
    counter centre = (__int128_t)sum < 0 ? -(-sum / points) : sum / points;
    counter squares = bin[BIN_MAP_SQUARES] - 2 * centre * sum + points * centre * centre;
    return sqrt((double)squares / (double)points) / MAP_UNITS;
}

void bin_figures(const counter *bin, const struct scan_rules *rules, size_t group, double *figures)
{
    const counter *sums = bin + bin_lead(rules) + group * group_width(rules);
    double cells = sums[SUM_CELLS] ? (double)sums[SUM_CELLS] : NAN;
    figures[SUM_CELLS] = (double)sums[SUM_CELLS] / (double)MAX(bin[BIN_POINTS], 1);
    figures[SUM_TIME] = (double)sums[SUM_TIME] / TIME_UNITS / cells;
    for (size_t k = SUM_RECENT; k < group_width(rules); k++)
        figures[k] = (double)sums[k] / RECENT_UNITS / cells;
}

static int by_index(const void *bin, const void *index)
{
    return COMPARE((int64_t)((const counter *)bin)[BIN_INDEX], *(const int64_t *)index);
}

/* The first bin that ends after `position`. */
static size_t bin_from(const struct bins *bins, int64_t step, int64_t position)
{
    int64_t index = position / step;
    return lower_bound(&index, bins->counters, bins->count, bins->width * sizeof(counter),
                       by_index);
}

/* Count the callable sequence in `where` for this many samples, which may be negative. */
static void add_callable(struct bins *bins, int64_t step, const struct chunk *chunk,
                         struct interval where, int64_t samples)
{
    where = interval_overlap(where, chunk->core);
    for (size_t b = bin_from(bins, step, where.start); b < bins->count; b++) {
        counter *bin = bin_at(bins, b);
        int64_t start = (int64_t)bin[BIN_INDEX] * step;
        if (start >= where.end) break;
        struct interval part = interval_overlap((struct interval){start, start + step}, where);
        int64_t sum = (int64_t)bin[BIN_CALLABLE] + samples * chunk_callable_bp(chunk, part);
        bin[BIN_CALLABLE] = (uint64_t)sum;
    }
}

int bins_lay_out(struct bins *bins, const struct scan_rules *rules, const struct chunk *chunk,
                 size_t samples)
{
    bool per_point = rules->window == 1;
    int64_t step = rules->step, first = chunk->core.start / step;
    size_t count =
        per_point ? chunk->point_count : (size_t)((chunk->core.end - 1) / step - first + 1);
    bins_free(bins);
    if (count > MOST_COUNTERS / bin_width(rules))
        return fail("too many windows and populations in one chunk of %s: use a longer --%s",
                    chunk->contig, step == rules->window ? "window" : "step");
    bins->width = bin_width(rules);
    bins->counters = NEW(counter, count * bins->width);
    for (; !per_point && bins->count < count; bins->count++)
        bin_at(bins, bins->count)[BIN_INDEX] = (counter)first + bins->count;
    struct map_cursor map = {chunk->knots, chunk->knot_count, 0};
    for (const struct point *p = chunk->points; p < chunk->points + chunk->point_count; p++) {
        if (!point_is_listed(p)) continue;
        counter *bin =
            bin_at(bins, per_point ? bins->count++ : (size_t)(p->position / step - first));
        bin[BIN_INDEX] = (counter)(p->position / step);
        double morgans = fmin(fmax(morgans_ahead(&map, p->position), -MOST_MORGANS), MOST_MORGANS);
        counter units = (counter)llround(morgans * MAP_UNITS);
        bin[BIN_POINTS]++;
        bin[BIN_MAP] += units;
        bin[BIN_MAP_SQUARES] += units * units;
    }
    add_callable(bins, step, chunk, chunk->core, (int64_t)samples);
    for (uint32_t i = 0; i < chunk->sample_gap_count; i++)
        add_callable(bins, step, chunk, chunk->sample_gaps[i].where, -1);
    return 0;
}

static bool ascend_in_core(const struct bins *bins, int64_t step, struct interval core)
{
    counter least = (counter)(core.start / step), most = (counter)((core.end - 1) / step);
    for (size_t b = 0; b < bins->count; least = bin_at(bins, b++)[BIN_INDEX] + 1)
        if (bin_at(bins, b)[BIN_INDEX] < least || bin_at(bins, b)[BIN_INDEX] > most) return false;
    return true;
}

bool bins_add_summary(struct bins *bins, const struct scan_rules *rules, const struct chunk *chunk,
                      const struct bytes *summary)
{
    size_t width = bin_width(rules), count = summary->size / sizeof(counter) / width;
    if (summary->size != count * width * sizeof(counter)) return false;
    if (!bins->counters) {
        *bins = (struct bins){NEW(counter, count * width), count, width};
        if (count) memcpy(bins->counters, summary->data, summary->size);
        return ascend_in_core(bins, rules->step, chunk->core);
    }
    if (count != bins->count) return false;
    for (size_t i = 0; i < count * width; i++) {
        counter value;
        memcpy(&value, summary->data + i * sizeof value, sizeof value);
        if (i % width >= bin_lead(rules))
            bins->counters[i] += value;
        else if (bins->counters[i] != value)
            return false;
    }
    return true;
}
