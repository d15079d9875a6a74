#include "tmrca/filter/steps.h"

#include <math.h>

#include "popgen/history.h"

/* A step spans about this much θ or this much ρ; one without sites, EMPTY_THETA. */
static const double STEP_THETA = 1.5, STEP_RHO = 0.6, EMPTY_THETA = 3;
enum { MOST_EMPTY = 32 }; /* steps in one gap */

struct layout {
    const struct chunk *chunk;
    double rho_per_morgan;
    struct steps steps;
    size_t capacity;
};

static double cell_of(const struct layout *layout, struct map_cursor *map, int64_t position)
{
    return floor(layout->steps.theta * (double)position / STEP_THETA +
                 layout->rho_per_morgan * morgans_ahead(map, position) / STEP_RHO);
}

static void add_step(struct layout *layout, int64_t start, uint32_t first_site)
{
    struct step step = {.start = start, .first_site = first_site, .row = NO_INDEX};
    PUSH(layout->steps.at, layout->steps.count, layout->capacity, step);
}

/* Cut the gap before site `s` into equal pieces, with half a piece for the site at each end. */
static void cross_gap(struct layout *layout, uint32_t s)
{
    int64_t from = layout->chunk->sites[s - 1].position;
    int64_t gap = layout->chunk->sites[s].position - from;
    double wanted = fmin(layout->steps.theta * (double)gap / EMPTY_THETA, MOST_EMPTY);
    int64_t pieces = MIN(1 + (int64_t)wanted, gap);
    for (int64_t piece = 0; piece < pieces; piece++)
        add_step(layout, from + 1 + (2 * piece + 1) * (gap - 1) / (2 * pieces), s);
}

/* Sequence before the first site or after the last, in steps without sites. */
static void cross_end(struct layout *layout, struct interval where, uint32_t s)
{
    int64_t length = where.end - where.start;
    int64_t pieces = (int64_t)fmin(layout->steps.theta * (double)length / EMPTY_THETA, MOST_EMPTY);
    for (int64_t piece = 0; piece < MIN(pieces, length); piece++)
        add_step(layout, where.start + piece * length / MIN(pieces, length), s);
}

/* A site takes up to half of an empty step from the sequence beyond it. */
static void cut_steps(struct layout *layout)
{
    const struct chunk *chunk = layout->chunk;
    const struct site *sites = chunk->sites;
    uint32_t count = chunk->site_count;
    struct interval span = chunk->core;
    if (count) span = (struct interval){sites[0].position, sites[count - 1].position + 1};
    struct interval whole = span;
    if (count && chunk->callable_count) {
        whole.start = MIN(whole.start, chunk->callable[0].start);
        whole.end = MAX(whole.end, chunk->callable[chunk->callable_count - 1].end);
    }
    int64_t margin = (int64_t)fmin(EMPTY_THETA / 2 / layout->steps.theta, (double)MOST_POSITION);
    cross_end(layout, (struct interval){whole.start, span.start - margin}, 0);
    add_step(layout, layout->steps.count ? span.start - margin : whole.start, 0);
    double last_cell = 0;
    struct map_cursor map = {chunk->knots, chunk->knot_count, 0};
    for (uint32_t s = 0; s < count; s++) {
        double cell = cell_of(layout, &map, sites[s].position);
        if (s && cell != last_cell) cross_gap(layout, s);
        last_cell = cell;
    }
    cross_end(layout, (struct interval){span.end + margin, whole.end}, count);
    add_step(layout, whole.end, count);
    layout->steps.count--;
}

static void centre_steps(struct layout *layout)
{
    const struct site *sites = layout->chunk->sites;
    struct map_cursor map = {layout->chunk->knots, layout->chunk->knot_count, 0};
    for (struct step *step = layout->steps.at; step < layout->steps.at + layout->steps.count;
         step++) {
        uint32_t first = step->first_site, end = step[1].first_site;
        int64_t twice = first < end ? sites[first].position + sites[end - 1].position
                                    : step->start + step[1].start;
        step->rho = layout->rho_per_morgan * morgans_ahead(&map, twice / 2);
    }
}

static void assign_rows(struct steps *steps, const struct chunk *chunk, uint32_t *rows)
{
    for (uint32_t p = 0, k = 0; p < chunk->point_count; p++) {
        while (k + 1 < steps->count && steps->at[k + 1].start <= chunk->points[p].position) k++;
        if (steps->at[k].row == NO_INDEX) steps->at[k].row = steps->rows++;
        rows[p] = steps->at[k].row;
        if (p == 0) steps->first_reported = k;
        steps->end_reported = k + 1;
    }
}

struct steps steps_lay_out(const struct header *header, const struct chunk *chunk, uint32_t *rows)
{
    struct layout layout = {
        chunk, population_scaled(header->ne, 1), {.theta = header_theta(header)}, 0};
    cut_steps(&layout);
    centre_steps(&layout);
    assign_rows(&layout.steps, chunk, rows);
    return layout.steps;
}
