/* The step from one point to the next counts, with its length, in the later one's window. */
#include <stdlib.h>
#include <string.h>

#include "analysis/view/views.h"
#include "popgen/history.h"

/* At constant size, a pair's TMRCA changes at this share of ρ under SMC′. */
static const double VISIBLE_SHARE = 2.0 / 3;
/* A step may hide several changes. Where a pair expects x, in proportion to a TMRCA that is
 * exponential, the share of pairs with any is x / (1 + x). Past this share it tells little. */
static const double MOST_SHARE = 0.95;

struct rate_run {
    struct view *view;
    int64_t window;

    /* The current chunk: per point, the step's length and the sum of its chances over pairs. */
    int64_t *steps, *windows;
    uint64_t *chances, pairs;
    uint32_t count;
    bool any_pairs;

    /* The window being gathered; the sums are per pair. */
    char *contig;
    int64_t index;
    double breakpoints, changes, bp;
};

static void close_window(struct rate_run *run)
{
    struct output *out = run->view->out;
    if (run->bp > 0) {
        double rho = run->changes / run->bp / VISIBLE_SHARE;
        output_text(out, run->contig);
        output_integer(out, run->index * run->window + 1);
        output_integer(out, (run->index + 1) * run->window);
        output_real(out, run->breakpoints);
        output_real(out, run->breakpoints / run->bp);
        output_real(out, 1e8 * rho / population_scaled(run->view->merge.header->ne, 1));
        output_end_row(out);
    }
    run->breakpoints = run->changes = run->bp = 0;
}

static void close_chunk(struct rate_run *run)
{
    for (uint32_t p = 0; run->pairs && p < run->count; p++) {
        if (run->windows[p] != run->index) close_window(run);
        run->index = run->windows[p];
        if (!run->steps[p]) continue;
        double share = (double)run->chances[p] / UINT8_MAX / (double)run->pairs;
        run->breakpoints += share;
        run->changes += share / (1 - MIN(share, MOST_SHARE));
        run->bp += (double)run->steps[p];
    }
    run->pairs = 0;
}

static int begin(void *context)
{
    struct rate_run *run = context;
    const struct shown_points *shown = &run->view->shown;
    close_chunk(run);
    if (!run->contig || strcmp(run->contig, shown->chunk->contig) != 0) {
        close_window(run);
        free(run->contig);
        run->contig = xstrdup(shown->chunk->contig);
    }
    run->count = shown->count;
    run->steps = xrealloc(run->steps, run->count, sizeof *run->steps);
    run->windows = xrealloc(run->windows, run->count, sizeof *run->windows);
    run->chances = xrealloc(run->chances, run->count, sizeof *run->chances);
    for (uint32_t p = 0; p < run->count; p++) {
        int64_t before = shown->before[p];
        run->steps[p] = before < 0 ? 0 : shown->positions[p] - before;
        run->windows[p] = shown->positions[p] / run->window;
        run->chances[p] = 0;
    }
    return 0;
}

static int accept(void *context, int worker, const struct track *track)
{
    (void)worker;
    struct rate_run *run = context;
    if (track->role == ROLE_NEAR) return 0;
    for (uint32_t p = 0; p < run->count; p++) run->chances[p] += track->breakpoint[p];
    run->pairs++;
    run->any_pairs = true;
    return 0;
}

int view_breakpoint_rate(struct view *view, int64_t window)
{
    struct rate_run run = {.view = view, .window = window};
    output_printf(view->out, "chrom\tstart\tend\tbreakpoints\trate\tcm_per_mb\n");
    int result = view_tracks(view, &(struct track_handler){begin, NULL, accept}, &run);
    if (result == 0 && !run.any_pairs)
        result = fail("every pair was chosen for being alike, so none tells the rate");
    if (result == 0) {
        close_chunk(&run);
        close_window(&run);
    }
    FREE_ALL(run.steps, run.windows, run.chances, run.contig);
    return result;
}
