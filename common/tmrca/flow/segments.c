#include "tmrca/flow/segments.h"

#include <math.h>
#include <stdlib.h>

#include "popgen/history.h"

/* The kernel takes a segment as half of its emissions, its flow, and the other half. That is exact
 * if either is nil, so a stretch is cut until one of the two is under this. */
static const double LONGEST_SEGMENT = 0.25;
enum { MOST_PIECES = 64 };

struct cutter {
    struct flow_chunk *prepared;
    double rho_per_morgan;
    size_t step_capacity, segment_capacity;
    int64_t position; /* where the next segment starts */
    uint32_t site;
};

static double theta_until(const struct cutter *cutter, int64_t end)
{
    struct interval where = {cutter->position, end};
    return cutter->prepared->steps.theta * chunk_mutable_bp(cutter->prepared->chunk, where);
}

static double rho_until(const struct cutter *cutter, int64_t end)
{
    const struct chunk *chunk = cutter->prepared->chunk;
    return cutter->rho_per_morgan *
           (chunk_morgans(chunk, end - 1) - chunk_morgans(chunk, cutter->position - 1));
}

static void add_step(struct cutter *cutter)
{
    struct steps *steps = &cutter->prepared->steps;
    struct step step = {.start = cutter->position, .first_site = cutter->site, .row = NO_INDEX};
    PUSH(steps->at, steps->count, cutter->step_capacity, step);
}

static void cut_until(struct cutter *cutter, int64_t end)
{
    struct flow_chunk *prepared = cutter->prepared;
    int64_t start = cutter->position, length = end - start;
    /* The field is at twice the scale of rho. */
    double wanted = fmin(theta_until(cutter, end), 2 * rho_until(cutter, end)) / LONGEST_SEGMENT;
    int64_t pieces = MIN(length, (int64_t)fmax(1, fmin(ceil(wanted), MOST_PIECES)));
    for (int64_t piece = 1; piece <= pieces; piece++) {
        int64_t until = start + length * piece / pieces;
        RESERVE(prepared->segments, cutter->segment_capacity, prepared->steps.count + 1);
        prepared->segments[prepared->steps.count] =
            (struct flow_segment){skip_over(prepared->tables, (float)rho_until(cutter, until)),
                                  (float)theta_until(cutter, until)};
        add_step(cutter);
        cutter->position = until;
    }
}

static int64_t next_stop(const struct chunk *chunk, uint32_t site, uint32_t point)
{
    return MIN(site < chunk->site_count ? chunk->sites[site].position : INT64_MAX,
               point < chunk->point_count ? chunk->points[point].position : INT64_MAX);
}

static void cut_segments(struct cutter *cutter)
{
    const struct chunk *chunk = cutter->prepared->chunk;
    struct steps *steps = &cutter->prepared->steps;
    cutter->position = MIN(next_stop(chunk, 0, 0), chunk->core.start);
    if (chunk->callable_count) cutter->position = MIN(cutter->position, chunk->callable[0].start);
    for (int64_t stop; (stop = next_stop(chunk, cutter->site, steps->rows)) < INT64_MAX;) {
        cut_until(cutter, stop + 1);
        cutter->site = FIRST_FROM(chunk->sites, chunk->site_count, stop + 1);
        if (next_stop(chunk, chunk->site_count, steps->rows) != stop) continue;
        if (!steps->rows) steps->first_reported = steps->count - 1;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): stops ascend, so a step was added
        steps->at[steps->count - 1].row = steps->rows++;
        steps->end_reported = steps->count;
    }
    if (chunk->callable_count) cut_until(cutter, chunk->callable[chunk->callable_count - 1].end);
    add_step(cutter);
    steps->count--;
}

struct flow_chunk flow_chunk_new(const struct skip_tables *tables, const struct header *header,
                                 const struct chunk *chunk)
{
    struct flow_chunk prepared = {.chunk = chunk,
                                  .tables = tables,
                                  .steps = {.theta = header_theta(header)},
                                  .log_unit = (float)log2(2 * header->ne)};
    cut_segments(&(struct cutter){.prepared = &prepared,
                                  .rho_per_morgan = population_scaled(header->ne, 1)});
    prepared.probes = probes_place(header, chunk, &prepared.steps);
    return prepared;
}

void flow_chunk_free(struct flow_chunk *prepared)
{
    free(prepared->steps.at);
    free(prepared->segments);
    probes_free(&prepared->probes);
    *prepared = (struct flow_chunk){0};
}
