/* The rows under each bin make a span, which is summed once for all the bins that have just those
 * rows: close points often share one. */
#include "analysis/scan/tally.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/scan/lanes.h"
#include "base/parallel.h"

struct span_run {
    uint32_t span, first_step, steps, weight;
};

struct tally_worker {
    struct batch batch;
    uint64_t *pairs;         /* per group */
    counter *wide;           /* per span and group: the sum of the times, and of any chances */
    uint64_t *counts;        /* likewise: the cells up to each limit */
    struct chances *chances; /* per threshold, for --probabilities */
    uint32_t group_count, groups[BATCH_PAIRS];
    struct lane_mask masks[BATCH_PAIRS];
};

struct scan_tally {
    const struct scan_settings *settings;
    struct merge *merge;
    const struct lane_kernels *kernels;
    uint16_t limits[2 * MOST_THRESHOLDS + LIMITS_A_PASS]; /* codes; the first is MEAN_NONE */
    uint8_t limit_of[2 * MOST_THRESHOLDS];                /* each threshold, and then each age */
    size_t limit_count, wide_count;
    int threads;
    struct tally_worker *workers;

    struct step *steps;
    struct span_run *runs;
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
    size_t count = 1, given = rules->threshold_count;
    for (size_t k = rules->probabilities ? given : 0; k < given + rules->age_count; k++) {
        uint8_t at = 0;
        tally->limits[count] =
            last_code_under(k < given ? rules->thresholds[k] : rules->ages[k - given]);
        while (tally->limits[at] != tally->limits[count]) at++;
        tally->limit_of[k] = at;
        count += at == count;
    }
    tally->limit_count = (count + LIMITS_A_PASS - 1) / LIMITS_A_PASS * LIMITS_A_PASS;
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
    const struct span_run *last = tally->run_count ? &tally->runs[tally->run_count - 1] : NULL;
    if (!last || last->span != span || last->steps == MOST_RUN_STEPS)
        PUSH(tally->runs, tally->run_count, tally->run_capacity,
             (struct span_run){span, (uint32_t)tally->step_count, 0, 0});
    struct span_run *run = &tally->runs[tally->run_count - 1];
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
    worker->group_count = 0;
    for (uint32_t lane = 0; lane < worker->batch.count; lane++) {
        uint32_t group = group_of_pair(settings, worker->batch.pairs[lane]), g = 0;
        if (group == NO_INDEX) continue;
        while (g < worker->group_count && worker->groups[g] != group) g++;
        if (g == worker->group_count) {
            worker->groups[worker->group_count++] = group;
            worker->masks[g] = (struct lane_mask){0};
        }
        worker->masks[g].wide[lane] = UINT64_MAX;
        worker->masks[g].bits |= (uint64_t)1 << lane;
        worker->pairs[group]++;
    }
}

static void add_run(const struct scan_tally *tally, struct tally_worker *worker,
                    const struct run *run, size_t span)
{
    const struct scan_rules *rules = &tally->settings->rules;
    const struct lane_kernels *kernels = tally->kernels;
    const struct batch *batch = &worker->batch;
    uint64_t lanes[BATCH_PAIRS];
    for (size_t k = 0; k < tally->wide_count; k++) {
        if (k)
            kernels->chances(batch, run, &worker->chances[k - 1], lanes);
        else
            kernels->times(batch, run, lanes);
        for (uint32_t g = 0; g < worker->group_count; g++)
            worker->wide[(span * rules->group_count + worker->groups[g]) * tally->wide_count + k] +=
                kernels->total(lanes, &worker->masks[g]);
    }
    for (uint32_t g = 0; g < worker->group_count; g++) {
        uint64_t *counts =
            worker->counts + (span * rules->group_count + worker->groups[g]) * tally->limit_count;
        for (size_t first = 0; first < tally->limit_count; first += LIMITS_A_PASS) {
            uint32_t sums[LIMITS_A_PASS];
            kernels->count(batch, run, worker->masks[g].bits, tally->limits + first, sums);
            for (size_t k = 0; k < LIMITS_A_PASS; k++) counts[first + k] += sums[k];
        }
    }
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
    for (size_t r = 0; worker->group_count && r < tally->run_count; r++) {
        const struct span_run *run = &tally->runs[r];
        add_run(tally, worker,
                &(struct run){tally->steps + run->first_step, run->steps, run->weight}, run->span);
    }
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
