/* The rows under each bin make a span, which is summed once for all the bins that have just those
 * rows: close points often share one. */
#include "analysis/scan/tally.h"

#include <stdlib.h>

#include "analysis/scan/lanes.h"
#include "base/parallel.h"

struct span_run {
    uint32_t span, first_step, steps, weight;
};

struct tally_worker {
    struct batch batch;
    counter *sums;           /* per span, as in a bin */
    struct chances *chances; /* per threshold, for --probabilities */
    uint32_t group_count, groups[BATCH_PAIRS];
    struct lane_mask masks[BATCH_PAIRS];
    uint32_t members[BATCH_PAIRS];
};

struct scan_tally {
    const struct scan_settings *settings;
    struct merge *merge;
    const struct lane_kernels *kernels;
    uint16_t limits[MOST_THRESHOLDS]; /* the last code under each threshold */
    int threads;
    struct tally_worker *workers;

    struct step *steps;
    struct span_run *runs;
    uint32_t *spans; /* per bin, or NO_INDEX */
    size_t step_count, step_capacity, run_count, run_capacity, span_count, span_width;
};

static uint16_t last_code_under(double generations)
{
    double code = ceil((log2(generations) + MEAN_OFFSET) * MEAN_PER_OCTAVE) - 1;
    return (uint16_t)fmin(fmax(code, MEAN_NONE), MEAN_CODES - 1);
}

struct scan_tally *scan_tally_new(const struct scan_settings *settings, struct merge *merge,
                                  int threads)
{
    const struct scan_rules *rules = &settings->rules;
    struct scan_tally *tally = NEW(struct scan_tally, 1);
    *tally = (struct scan_tally){.settings = settings,
                                 .merge = merge,
                                 .kernels = ISA_SELECT(scan_lanes, isa_chosen()),
                                 .threads = threads,
                                 .workers = NEW(struct tally_worker, (size_t)threads),
                                 .span_width = bin_width(rules) - BIN_SUMS};
    for (uint32_t k = 0; k < rules->threshold_count; k++)
        tally->limits[k] = last_code_under(rules->thresholds[k]);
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
        free(tally->workers[i].chances);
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
            worker->members[g] = 0;
        }
        worker->masks[g].wide[lane] = UINT64_MAX;
        worker->masks[g].narrow[lane] = UINT16_MAX;
        worker->members[g]++;
    }
}

static void add_run(const struct scan_tally *tally, struct tally_worker *worker,
                    const struct run *run, counter *span)
{
    const struct scan_rules *rules = &tally->settings->rules;
    const struct lane_kernels *kernels = tally->kernels;
    const struct batch *batch = &worker->batch;
    const uint32_t groups = worker->group_count;
    uint64_t wide[BATCH_PAIRS], absent[BATCH_PAIRS];
    uint16_t narrow[BATCH_PAIRS];
    kernels->times(batch, run, wide);
    kernels->count(batch, run, MEAN_NONE, narrow);
    for (uint32_t g = 0; g < groups; g++) {
        counter *sums = span + worker->groups[g] * group_width(rules);
        absent[g] = kernels->total_narrow(narrow, &worker->masks[g]);
        sums[SUM_CELLS] += (uint64_t)worker->members[g] * run->weight - absent[g];
        sums[SUM_TIME] += kernels->total_wide(wide, &worker->masks[g]);
        sums[SUM_TIME] -= (counter)absent[g] * NONE_TIME;
    }
    for (uint32_t k = 0; k < rules->threshold_count; k++) {
        if (rules->probabilities)
            kernels->chances(batch, run, &worker->chances[k], wide);
        else
            kernels->count(batch, run, tally->limits[k], narrow);
        for (uint32_t g = 0; g < groups; g++)
            span[worker->groups[g] * group_width(rules) + SUM_RECENT + k] +=
                rules->probabilities
                    ? kernels->total_wide(wide, &worker->masks[g])
                    : (kernels->total_narrow(narrow, &worker->masks[g]) - absent[g]) * RECENT_UNITS;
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
    if (!worker->sums) worker->sums = NEW(counter, tally->span_count * tally->span_width);
    for (size_t r = 0; worker->group_count && r < tally->run_count; r++) {
        const struct span_run *run = &tally->runs[r];
        add_run(tally, worker,
                &(struct run){tally->steps + run->first_step, run->steps, run->weight},
                worker->sums + run->span * tally->span_width);
    }
    return 0;
}

int scan_tally_chunk(struct scan_tally *tally, struct bins *bins)
{
    find_spans(tally, bins);
    int result = parallel_pipeline(tally->threads, &(struct pipeline){take, work, NULL}, tally);
    for (struct tally_worker *w = tally->workers; w < tally->workers + tally->threads; w++) {
        for (size_t b = 0; w->sums && b < bins->count; b++)
            for (size_t i = 0; tally->spans[b] != NO_INDEX && i < tally->span_width; i++)
                bin_at(bins, b)[BIN_SUMS + i] += w->sums[tally->spans[b] * tally->span_width + i];
        free(w->sums);
        w->sums = NULL;
    }
    return result;
}
