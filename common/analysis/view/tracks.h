/* The loop behind every view of TMRCAs: one pair at a time, over the listed points of a chunk. */
#ifndef COALPIPE_ANALYSIS_VIEW_TRACKS_H
#define COALPIPE_ANALYSIS_VIEW_TRACKS_H

#include "analysis/view/selection.h"
#include "base/output.h"
#include "stream/merge.h"

/* The listed points of the current chunk that lie in the region. */
struct shown_points {
    const struct chunk *chunk;
    uint32_t count;
    int64_t *positions;
    int64_t *before; /* the listed point before each, selected or not; -1 if the stream has none */
};

/* One pair's codes at the shown points. Only the planes that the header names are filled. */
struct track {
    struct pair pair;
    uint32_t role;
    uint16_t *mean;
    uint8_t *shape;
    uint8_t *breakpoint; /* since the listed point before */
};

struct view {
    struct merge merge;
    struct selection selection;
    struct shown_points shown;
    struct output *out;
    double time_unit; /* 1, or years per generation */
    int threads;
};

/* `begin` is called for each chunk that has points to show. Then for each pair `prepare`, which may
 * be NULL, runs on any thread, and `accept` runs in the stream's order. They return 0 or -1. */
struct track_handler {
    int (*begin)(void *context);
    void (*prepare)(void *context, int worker, const struct track *track);
    int (*accept)(void *context, int worker, const struct track *track);
};

/* Fails if nothing was selected. */
int view_tracks(struct view *view, const struct track_handler *handler, void *context);

#endif
