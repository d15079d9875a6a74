/* The rows under each bin make a span, which is summed once for all the bins that have just those
 * rows: close points often share one. */
#include "analysis/scan/tally.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/scan/lanes.h"
#include "base/parallel.h"

struct tally_worker {
    struct batch batch;
    uint64_t *pairs;         /* per group */
    counter *wide;           /* per span and group: the sum of the times, and of any chances */
    uint64_t *counts;        /* likewise: the cells up to each limit */
    struct chances *chances; /* per threshold, for --probabilities */
    struct lane_groups groups;
};

struct scan_tally {
    const struct scan_settings *settings;
    struct merge *merge;
    const struct lane_kernels *kernels;
    uint16_t limits[2 * MOST_THRESHOLDS + 1]; /* ascending codes, from MEAN_NONE */
    uint8_t limit_of[2 * MOST_THRESHOLDS];    /* each threshold, and then each age */
    size_t limit_count, wide_count;
    int threads;
    struct tally_worker *workers;

    struct step *steps;
    struct run *runs;
    uint32_t *spans; /* per bin, or NO_INDEX */
    size_t step_count, step_capacity, run_count, run_capacity, span_count;
};

static uint16_t last_code_under(double generations)
{
    double code = ceil((log2(generations) + MEAN_OFFSET) * MEAN_PER_OCTAVE) - 1;
    return (uint16_t)fmin(fmax(code, MEAN_NONE), MEAN_CODES - 1);
}

static void set_limits(struct scan_tally *tally, const struct scan_rules *rules)
{
    size_t given = rules->threshold_count, first = rules->probabilities ? given : 0;
    size_t end = given + rules->age_count;
    uint16_t codes[2 * MOST_THRESHOLDS];
    for (size_t k = first; k < end; k++)
        codes[k] = last_code_under(k < given ? rules->thresholds[k] : rules->ages[k - given]);
    for (uint32_t next = MEAN_NONE; next < MEAN_CODES; tally->limit_count++) {
        uint32_t code = tally->limits[tally->limit_count] = (uint16_t)next;
        next = MEAN_CODES;
        for (size_t k = first; k < end; k++) {
            if (codes[k] == code) tally->limit_of[k] = (uint8_t)tally->limit_count;
            if (codes[k] > code) next = MIN(next, codes[k]);
        }
    }
}

struct scan_tally *scan_tally_new(const struct scan_settings *settings, struct merge *merge,
                                  int threads)
{
    const struct scan_rules *rules = &settings->rules;
    struct scan_tally *tally = NEW(struct scan_tally, 1);
    *tally =
        (struct scan_tally){.settings = settings,
                            .merge = merge,
                            .kernels = ISA_SELECT(scan_lanes, isa_chosen()),
                            .threads = threads,
                            .workers = NEW(struct tally_worker, (size_t)threads),
                            .wide_count = rules->probabilities ? 1 + rules->threshold_count : 1};
    set_limits(tally, rules);
    for (int i = 0; i < threads; i++) tally->workers[i].pairs = NEW(uint64_t, rules->group_count);
    for (int i = 0; rules->probabilities && i < threads; i++) {
        struct chances *chances = tally->workers[i].chances =
            NEW(struct chances, rules->threshold_count);
        for (uint32_t k = 0; k < rules->threshold_count; k++)
            chances[k].threshold = rules->thresholds[k];
    }
    return tally;
}

void scan_tally_free(struct scan_tally *tally)
{
    if (!tally) return;
    for (int i = 0; i < tally->threads; i++) {
        batch_free(&tally->workers[i].batch);
        FREE_ALL(tally->workers[i].chances, tally->workers[i].pairs);
    }
    FREE_ALL(tally->workers, tally->steps, tally->runs, tally->spans, tally);
}

/* Add a point in `row` to the latest span. */
static void add_point(struct scan_tally *tally, uint32_t row)
{
    uint32_t span = (uint32_t)tally->span_count - 1;
    const struct run *last = tally->run_count ? &tally->runs[tally->run_count - 1] : NULL;
    if (!last || last->span != span || last->steps == MOST_RUN_STEPS)
        PUSH(tally->runs, tally->run_count, tally->run_capacity,
             (struct run){span, (uint32_t)tally->step_count, 0, 0});
    struct run *run = &tally->runs[tally->run_count - 1];
    const struct step *step = run->steps ? &tally->steps[tally->step_count - 1] : NULL;
    if (!step || step->row != row || step->weight == MOST_STEP_WEIGHT) {
        PUSH(tally->steps, tally->step_count, tally->step_capacity, (struct step){row, 0});
        run->steps++;
    }
    tally->steps[tally->step_count - 1].weight++;
    run->weight++;
}

static void find_spans(struct scan_tally *tally, const struct bins *bins)
{
    const struct chunk *chunk = &tally->merge->chunk;
    tally->spans = xrealloc(tally->spans, bins->count, sizeof *tally->spans);
    tally->step_count = tally->run_count = tally->span_count = 0;
    uint32_t p = 0, lone_row = NO_INDEX; /* of the latest span, if it has one point */
    for (size_t b = 0; b < bins->count; b++) {
        uint32_t points = (uint32_t)bin_at(bins, b)[BIN_POINTS];
        for (uint32_t i = 0; i < points; i++, p++) {
            while (!point_is_listed(&chunk->points[p])) p++;
            if (points == 1 && chunk->rows[p] == lone_row) continue;
            lone_row = points == 1 ? chunk->rows[p] : NO_INDEX;
            tally->span_count += i == 0;
            add_point(tally, chunk->rows[p]);
        }
        tally->spans[b] = points ? (uint32_t)tally->span_count - 1 : NO_INDEX;
    }
}

static void find_groups(const struct scan_settings *settings, struct tally_worker *worker)
{
    struct lane_groups *groups = &worker->groups;
    groups->count = 0;
    groups->all = settings->rules.group_count;
    for (uint32_t pair = 0; pair < worker->batch.count; pair++) {
        uint32_t number = group_of_pair(settings, worker->batch.pairs[pair]), g = 0;
        if (number == NO_INDEX) continue;
        while (g < groups->count && groups->at[g].number != number) g++;
        if (g == groups->count) groups->at[groups->count++] = (struct lane_group){.number = number};
        groups->at[g].wide[lane_of(pair)] = UINT64_MAX;
        groups->at[g].bits |= (uint64_t)1 << pair;
        worker->pairs[number]++;
    }
}

static void add_batch(const struct scan_tally *tally, struct tally_worker *worker)
{
    const struct lane_kernels *kernels = tally->kernels;
    const struct batch *batch = &worker->batch;
    struct runs runs = {tally->steps, tally->runs, tally->run_count};
    kernels->times(batch, runs, &worker->groups, worker->wide, tally->wide_count);
    for (size_t k = 1; k < tally->wide_count; k++)
        kernels->chances(batch, runs, &worker->groups, &worker->chances[k - 1], worker->wide + k,
                         tally->wide_count);
    kernels->count(batch, runs, &worker->groups, tally->limits, worker->counts, tally->limit_count);
}

static int take(void *context, int worker)
{
    struct scan_tally *tally = context;
    return merge_batch(tally->merge, &tally->workers[worker].batch);
}

static int work(void *context, int index)
{
    const struct scan_tally *tally = context;
    struct tally_worker *worker = &tally->workers[index];
    if (worker->batch.role == ROLE_NEAR) return 0;
    find_groups(tally->settings, worker);
    size_t groups = tally->span_count * tally->settings->rules.group_count;
    if (!worker->wide) worker->wide = NEW(counter, groups * tally->wide_count);
    if (!worker->counts) worker->counts = NEW(uint64_t, groups * tally->limit_count);
    if (worker->groups.count) add_batch(tally, worker);
    return 0;
}

/* Add what a worker found for one group in one span to a bin. Cells without a TMRCA lie under every
 * limit, and are taken out again. */
static void add_to_bin(const struct scan_tally *tally, const struct tally_worker *worker,
                       size_t span, size_t group, counter *bin)
{
    const struct scan_rules *rules = &tally->settings->rules;
    size_t at = span * rules->group_count + group;
    const counter *wide = worker->wide + at * tally->wide_count;
    const uint64_t *counts = worker->counts + at * tally->limit_count, absent = counts[0];
    counter *sums = bin + bin_lead(rules) + group * group_width(rules);
    sums[SUM_CELLS] += bin[BIN_POINTS] * worker->pairs[group] - absent;
    sums[SUM_TIME] += wide[0] - (counter)absent * NONE_TIME;
    for (size_t k = 0; k < rules->threshold_count + rules->age_count; k++)
        sums[SUM_RECENT + k] += k + 1 < tally->wide_count
                                    ? wide[k + 1]
                                    : (counter)(counts[tally->limit_of[k]] - absent) * RECENT_UNITS;
}

int scan_tally_chunk(struct scan_tally *tally, struct bins *bins)
{
    size_t groups = tally->settings->rules.group_count;
    find_spans(tally, bins);
    int result = parallel_pipeline(tally->threads, &(struct pipeline){take, work, NULL}, tally);
    for (struct tally_worker *w = tally->workers; w < tally->workers + tally->threads; w++) {
        for (size_t b = 0; w->wide && b < bins->count; b++)
            for (size_t g = 0; tally->spans[b] != NO_INDEX && g < groups; g++)
                add_to_bin(tally, w, tally->spans[b], g, bin_at(bins, b));
        FREE_ALL(w->wide, w->counts);
        w->wide = NULL;
        w->counts = NULL;
        memset(w->pairs, 0, groups * sizeof *w->pairs);
    }
    return result;
}
