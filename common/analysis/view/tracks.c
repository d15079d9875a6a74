#include "analysis/view/tracks.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

struct track_run {
    struct view *view;
    const struct track_handler *handler;
    void *context;
    struct track *tracks; /* one a worker */
    struct batch batch;
    uint32_t next_lane;
    uint32_t *rows, *first_new_rows; /* of the shown points, and the first after `before`'s */
    char *contig;                    /* of the latest chunk */
    int64_t core_end, last_listed;
    bool any_points, any_pairs;
};

/* Rows that no listed point uses pass their chance of a change on to the next that does. */
static void gather_breakpoints(const struct track_run *run, uint32_t lane, uint8_t *to)
{
    const struct batch *batch = &run->batch;

    for (uint32_t p = 0; p < run->view->shown.count; p++) {
        unsigned unchanged = UINT8_MAX;
        for (size_t row = run->first_new_rows[p]; row <= run->rows[p]; row++) {
            unsigned stays = UINT8_MAX - batch->breakpoint[row * batch->count + lane];
            unchanged = (unchanged * stays + UINT8_MAX / 2) / UINT8_MAX;
        }
        to[p] = (uint8_t)(UINT8_MAX - unchanged);
    }
}

static void gather(const struct track_run *run, uint32_t lane, struct track *track)
{
    const struct batch *batch = &run->batch;
    const uint32_t *rows = run->rows, count = run->view->shown.count;
    const size_t width = batch->count;
    uint32_t planes = run->view->merge.header->planes;
    track->pair = batch->pairs[lane];
    track->role = batch->role;
    for (uint32_t p = 0; p < count; p++) track->mean[p] = batch->mean[rows[p] * width + lane];
    if (planes & PLANE_SHAPE) {
        const uint8_t *from = batch->shape + lane;
        uint8_t *to = track->shape;
        for (uint32_t p = 0; p < count; p++) to[p] = from[rows[p] * width];
    }
    if (planes & PLANE_BREAKPOINT) gather_breakpoints(run, lane, track->breakpoint);
}

static int take(void *shared, int worker)
{
    struct track_run *run = shared;
    for (;;) {
        while (run->next_lane < run->batch.count) {
            uint32_t lane = run->next_lane++;
            if (!selection_takes(&run->view->selection, run->batch.pairs[lane])) continue;
            gather(run, lane, &run->tracks[worker]);
            run->any_pairs = true;
            return 1;
        }
        int got = merge_batch(&run->view->merge, &run->batch);
        if (got <= 0) return got;
        run->next_lane = 0;
    }
}

static int work(void *shared, int worker)
{
    struct track_run *run = shared;
    if (run->handler->prepare) run->handler->prepare(run->context, worker, &run->tracks[worker]);
    return 0;
}

static int hand_in(void *shared, int worker)
{
    struct track_run *run = shared;
    if (run->handler->accept(run->context, worker, &run->tracks[worker]) < 0) return -1;
    return output_status(run->view->out);
}

static void find_shown(struct track_run *run, const struct chunk *chunk)
{
    if (!run->contig || strcmp(run->contig, chunk->contig) != 0 ||
        run->core_end != chunk->core.start)
        run->last_listed = -1;
    free(run->contig);
    run->contig = xstrdup(chunk->contig);
    run->core_end = chunk->core.end;

    struct shown_points *shown = &run->view->shown;
    int64_t *positions = xrealloc(shown->positions, chunk->point_count, 2 * sizeof *positions);
    *shown = (struct shown_points){chunk, 0, positions, positions + chunk->point_count};
    run->rows = xrealloc(run->rows, chunk->point_count, 2 * sizeof *run->rows);
    run->first_new_rows = run->rows + chunk->point_count;
    for (uint32_t p = 0, new_row = 0; p < chunk->point_count; p++) {
        if (!point_is_listed(&chunk->points[p])) continue;
        uint32_t next = shown->count;
        shown->before[next] = run->last_listed;
        run->first_new_rows[next] = new_row;
        run->last_listed = positions[next] = chunk->points[p].position;
        run->rows[next] = chunk->rows[p];
        new_row = chunk->rows[p] + 1;
        shown->count += selection_holds(&run->view->selection, chunk->contig, positions[next]);
    }
}

static int run_chunk(struct track_run *run)
{
    static const struct pipeline steps = {take, work, hand_in};
    struct view *view = run->view;
    size_t count = view->shown.count;
    for (struct track *track = run->tracks; track < run->tracks + view->threads; track++) {
        track->mean = xrealloc(track->mean, count, sizeof *track->mean + 2);
        track->shape = (uint8_t *)(track->mean + count);
        track->breakpoint = track->shape + count;
    }
    run->any_points = true;
    if (run->handler->begin(run->context) < 0) return -1;
    if (parallel_pipeline(view->threads, &steps, run) < 0) return -1;
    return output_flush(view->out);
}

static int expect_something(const struct track_run *run)
{
    const struct view *view = run->view;
    if (!run->any_points && view->selection.region && run->contig)
        return fail("no TMRCAs lie in %s; the stream ends at %s:%lld", view->selection.region,
                    run->contig, (long long)run->core_end);
    if (!run->any_points) return fail("%s holds no TMRCAs", view->merge.name);
    if (selection_expect_seen(&view->selection) < 0) return -1;
    if (run->any_pairs || view->merge.header->shards > 1) return 0; /* a shard may be empty */
    return fail("%s holds none of the pairs asked for", view->merge.name);
}

int view_tracks(struct view *view, const struct track_handler *handler, void *context)
{
    struct track_run run = {.view = view, .handler = handler, .context = context};
    run.tracks = NEW(struct track, (size_t)view->threads);
    int result = 0;
    while (result == 0 && (result = merge_chunk(&view->merge)) > 0) {
        find_shown(&run, &view->merge.chunk);
        result = view->shown.count ? run_chunk(&run) : 0;
    }
    if (result == 0) result = expect_something(&run);
    for (int i = 0; i < view->threads; i++) free(run.tracks[i].mean);
    free(run.tracks);
    free(run.rows);
    free(run.contig);
    free(view->shown.positions);
    view->shown = (struct shown_points){0};
    batch_free(&run.batch);
    return result;
}
