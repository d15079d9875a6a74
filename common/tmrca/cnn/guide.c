#include "tmrca/cnn/guide.h"

#include <stdlib.h>
#include <string.h>

#include "tmrca/filters.h"

int guide_open(struct guide *guide, const struct header *header, const struct bytes *constants)
{
    *guide = (struct guide){0};
    return filter_open(&guide->filter, filter_models[0], header, constants);
}

static void free_view(struct guide *guide)
{
    free(guide->view.sites);
    free(guide->view.points);
    free(guide->site_rows);
    free(guide->point_rows);
}

void guide_close(struct guide *guide)
{
    filter_close(&guide->filter);
    free_view(guide);
    *guide = (struct guide){0};
}

/* Merge the sites' positions with the points', noting for each its point in the view. */
static void merge_points(struct guide *guide, const struct chunk *chunk)
{
    struct chunk *view = &guide->view;
    for (uint32_t s = 0, p = 0; s < chunk->site_count || p < chunk->point_count;) {
        int64_t position = MIN(s < chunk->site_count ? chunk->sites[s].position : INT64_MAX,
                               p < chunk->point_count ? chunk->points[p].position : INT64_MAX);
        struct point point = {position, POINT_GRID, NO_INDEX};
        if (s < chunk->site_count && chunk->sites[s].position == position)
            point = (struct point){position, POINT_SITE, s};
        for (; s < chunk->site_count && chunk->sites[s].position == position; s++)
            guide->site_rows[s] = view->sites[s].point = view->point_count;
        for (; p < chunk->point_count && chunk->points[p].position == position; p++)
            guide->point_rows[p] = view->point_count;
        view->points[view->point_count++] = point;
        view->core.start = MIN(view->core.start, position);
        view->core.end = MAX(view->core.end, position + 1);
    }
}

void guide_begin_chunk(struct guide *guide, const struct chunk *chunk)
{
    struct chunk *view = &guide->view;
    free_view(guide);
    *view = *chunk;
    view->sites = NEW(struct site, chunk->site_count);
    for (uint32_t s = 0; s < chunk->site_count; s++) view->sites[s] = chunk->sites[s];
    view->points = NEW(struct point, (size_t)chunk->site_count + chunk->point_count);
    view->point_count = view->variant_count = 0;
    guide->site_rows = NEW(uint32_t, chunk->site_count);
    guide->point_rows = NEW(uint32_t, chunk->point_count);
    merge_points(guide, chunk);

    filter_begin_chunk(&guide->filter, view);
    const uint32_t *rows = guide->filter.rows;
    for (uint32_t s = 0; s < chunk->site_count; s++)
        guide->site_rows[s] = rows[guide->site_rows[s]];
    for (uint32_t p = 0; p < chunk->point_count; p++)
        guide->point_rows[p] = rows[guide->point_rows[p]];
}

void guide_tracks(const struct guide *guide, struct track *tracks, size_t count, struct batch *tile)
{
    enum { BLOCK = 128 }; /* sites whose rows stay in the first cache */
    size_t sites = guide->view.site_count;
    tile->count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) tile->pairs[i] = tracks[i].pair;
    filter_posteriors(&guide->filter, tile);
    for (size_t first = 0; first < sites; first += BLOCK)
        for (size_t i = 0; i < count; i++) {
            const uint16_t *restrict means = tile->mean + i;
            const uint8_t *restrict shapes = tile->shape + i;
            const uint32_t *restrict rows = guide->site_rows;
            struct track track = tracks[i];
            for (size_t s = first; s < MIN(first + BLOCK, sites); s++) {
                track.mean[s] = means[rows[s] * count];
                track.shape[s] = shapes[rows[s] * count];
            }
        }
}
