/* A segment that reaches a chunk's end stays open, and goes on if the next chunk has its pair. */
#include <stdlib.h>
#include <string.h>

#include "analysis/view/views.h"
#include "stream/codes.h"

struct segment {
    int64_t first, last, points, timed; /* `timed` of the points have a TMRCA */
    double sum;
};

/* The open segments of the pairs of one chunk. */
struct open_segments {
    struct pair_index pairs;
    struct segment *segments;
    size_t capacity;
    char *contig;
};

struct cutter {
    struct view *view;
    double *means;
    uint8_t threshold;
    struct open_segments earlier, current;
};

static void close_segment(const struct view *view, const char *contig, struct pair pair,
                          struct segment *segment)
{
    if (!segment->points) return;
    output_text(view->out, contig);
    output_integer(view->out, segment->first + 1);
    output_integer(view->out, segment->last + 1);
    output_text(view->out, view->selection.roster.names[pair.a]);
    output_text(view->out, view->selection.roster.names[pair.b]);
    output_real(view->out, segment->timed ? segment->sum / (double)segment->timed : NAN);
    output_integer(view->out, segment->points);
    output_end_row(view->out);
    *segment = (struct segment){0};
}

static void close_all(const struct view *view, struct open_segments *open)
{
    for (size_t i = 0; i < open->pairs.count; i++)
        close_segment(view, open->contig, open->pairs.pairs[i], &open->segments[i]);
}

static void discard(struct open_segments *open)
{
    pair_index_free(&open->pairs);
    free(open->segments);
    free(open->contig);
    *open = (struct open_segments){0};
}

static int begin(void *context)
{
    struct cutter *cutter = context;
    const struct shown_points *shown = &cutter->view->shown;
    close_all(cutter->view, &cutter->earlier);
    if (shown->before[0] < 0) close_all(cutter->view, &cutter->current);
    discard(&cutter->earlier);
    cutter->earlier = cutter->current;
    cutter->current = (struct open_segments){.contig = xstrdup(shown->chunk->contig)};
    return 0;
}

/* The pair's segment in the current chunk, taken over from the one before if it goes on. */
static struct segment *resume(struct cutter *cutter, struct pair pair)
{
    struct open_segments *earlier = &cutter->earlier, *current = &cutter->current;
    uint32_t was = pair_index_find(&earlier->pairs, pair);
    size_t known = current->pairs.count, now = pair_index_add(&current->pairs, pair);
    RESERVE(current->segments, current->capacity, current->pairs.count);
    struct segment *segment = &current->segments[now];
    if (now < known) close_segment(cutter->view, current->contig, pair, segment);
    *segment = (struct segment){0};
    if (was == NO_INDEX) return segment;
    struct segment *open = &earlier->segments[was];
    if (strcmp(earlier->contig, current->contig) != 0)
        close_segment(cutter->view, earlier->contig, pair, open);
    *segment = *open;
    *open = (struct segment){0};
    return segment;
}

static int accept(void *context, int worker, const struct track *track)
{
    (void)worker;
    struct cutter *cutter = context;
    const struct shown_points *shown = &cutter->view->shown;
    struct segment *segment = resume(cutter, track->pair);
    for (uint32_t p = 0; p < shown->count; p++) {
        if (track->breakpoint[p] >= cutter->threshold || segment->last != shown->before[p])
            close_segment(cutter->view, shown->chunk->contig, track->pair, segment);
        if (!segment->points++) segment->first = shown->positions[p];
        segment->last = shown->positions[p];
        if (track->mean[p] == MEAN_NONE) continue;
        segment->sum += cutter->means[track->mean[p]];
        segment->timed++;
    }
    return 0;
}

int view_segments(struct view *view, double threshold)
{
    struct cutter cutter = {.view = view,
                            .means = decoded_means(view->time_unit),
                            .threshold = (uint8_t)ceil(threshold * UINT8_MAX)};
    output_printf(view->out, "chrom\tstart\tend\thap_a\thap_b\ttmrca\tpoints\n");
    int result = view_tracks(view, &(struct track_handler){begin, NULL, accept}, &cutter);
    if (result == 0) {
        close_all(view, &cutter.earlier);
        close_all(view, &cutter.current);
    }
    discard(&cutter.earlier);
    discard(&cutter.current);
    free(cutter.means);
    return result;
}
