#include <stdlib.h>
#include <string.h>

#include "analysis/segments/tracts.h"
#include "simd/lanes.h"
#include "stream/codes.h"
#include "stream/intervals.h"

/* Estimates waver, so a tract goes on while they are within this factor of the threshold. */
static const double SLACK = 0.8;

struct listed_point {
    int64_t position;
    double morgans;
    uint32_t row;
};

struct tract_cutter {
    struct interval core;
    double least_morgans;
    uint16_t lowest, highest; /* the codes of means in a tract */
    bool has_shapes;
    uint32_t variances[SHAPE_CODES];

    struct listed_point *points;
    uint32_t count;
    struct intervals *gaps; /* those that end a tract: of each sample, and then of all */
    size_t samples;
};

static void find_gaps(struct tract_cutter *cutter, const struct chunk *chunk, double long_morgans)
{
    cutter->gaps = NEW(struct intervals, cutter->samples + 1);
    for (uint32_t i = 1; i < chunk->sample_gap_count + MAX(chunk->callable_count, 1); i++) {
        struct sample_gap gap = {cutter->samples, {0}};
        if (i <= chunk->sample_gap_count) {
            gap = chunk->sample_gaps[i - 1];
        } else {
            const struct interval *after = &chunk->callable[i - chunk->sample_gap_count];
            gap.where = (struct interval){after[-1].end, after->start};
        }
        if (chunk_morgans(chunk, gap.where.end) - chunk_morgans(chunk, gap.where.start) >
            long_morgans)
            intervals_extend(&cutter->gaps[gap.sample], gap.where);
    }
}

struct tract_cutter *tract_cutter_new(const struct header *header, const struct chunk *chunk,
                                      const struct segment_criteria *criteria)
{
    struct tract_cutter *cutter = NEW(struct tract_cutter, 1);
    bool has_shapes = header->planes & PLANE_SHAPE;
    double slack = has_shapes ? SLACK : 1;
    uint16_t edge =
        mean_encode(criteria->older ? criteria->threshold * slack : criteria->threshold / slack);
    *cutter = (struct tract_cutter){.core = chunk->core,
                                    .least_morgans = criteria->least_morgans,
                                    .lowest = criteria->older ? edge : MEAN_NONE + 1,
                                    .highest = criteria->older ? UINT16_MAX : edge - 1,
                                    .has_shapes = has_shapes,
                                    .points = NEW(struct listed_point, chunk->point_count),
                                    .samples = header->samples.count};
    for (int code = 0; code < SHAPE_CODES; code++) {
        double inverse = 1 / shape_decode((uint8_t)code);
        cutter->variances[code] = (uint32_t)(VARIANCE_SCALE * inverse * (1 + inverse / 2));
    }
    for (uint32_t p = 0; p < chunk->point_count; p++) {
        int64_t position = chunk->points[p].position;
        if (point_is_listed(&chunk->points[p]))
            cutter->points[cutter->count++] =
                (struct listed_point){position, chunk_morgans(chunk, position), chunk->rows[p]};
    }
    find_gaps(cutter, chunk, fmax(criteria->least_morgans, 1 / criteria->threshold) / 2);
    return cutter;
}

void tract_cutter_free(struct tract_cutter *cutter)
{
    if (!cutter) return;
    for (size_t s = 0; s <= cutter->samples; s++) intervals_free(&cutter->gaps[s]);
    FREE_ALL(cutter->gaps, cutter->points, cutter);
}

/* Of the pair's gaps that end after `position`, the one that starts first. */
static struct interval next_gap(const struct tract_cutter *cutter, struct pair pair,
                                int64_t position)
{
    const size_t owners[] = {pair.a / 2, pair.b / 2, cutter->samples};
    struct interval next = {INT64_MAX, INT64_MAX};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        const struct intervals *gaps = &cutter->gaps[owners[i]];
        uint32_t at = gaps->count ? intervals_from(gaps, position) : 0;
        if (at < gaps->count && gaps->items[at].start < next.start) next = gaps->items[at];
    }
    return next;
}

/* Points from `first` up to `end`, with no gap among them. */
static void add_piece(const struct tract_cutter *cutter, const struct batch *batch, uint32_t lane,
                      uint32_t first, uint32_t end, struct bytes *pieces)
{
    const struct listed_point *from = &cutter->points[first], *to = &cutter->points[end - 1];
    struct piece piece = {.pair = batch->pairs[lane],
                          .first = from->position,
                          .last = to->position,
                          .first_morgans = from->morgans,
                          .last_morgans = to->morgans,
                          .points = end - first};
    piece.opens = !first && next_gap(cutter, piece.pair, cutter->core.start).start > piece.first;
    piece.stays_open =
        end == cutter->count && next_gap(cutter, piece.pair, piece.last).start >= cutter->core.end;
    if (!piece.opens && !piece.stays_open && to->morgans - from->morgans < cutter->least_morgans)
        return;
    for (; from <= to; from++) {
        size_t cell = (size_t)from->row * batch->count + lane;
        uint64_t code = batch->mean[cell];
        piece.codes += code;
        piece.squares += code * code;
        if (cutter->has_shapes) piece.variances += cutter->variances[batch->shape[cell]];
    }
    bytes_append(pieces, &piece, sizeof piece);
}

static void add_run(const struct tract_cutter *cutter, const struct batch *batch, uint32_t lane,
                    uint32_t first, uint32_t end, struct bytes *pieces)
{
    const struct listed_point *points = cutter->points;
    while (first < end) {
        struct interval gap = next_gap(cutter, batch->pairs[lane], points[first].position);
        uint32_t stop = first + FIRST_FROM(points + first, end - first, gap.start);
        if (first < stop) add_piece(cutter, batch, lane, first, stop, pieces);
        first = stop + FIRST_FROM(points + stop, end - stop, gap.end);
    }
}

/* A bit for each pair whose mean in this row is in a tract. A tile has room for full rows. */
static uint64_t in_tracts(const struct tract_cutter *cutter, const struct batch *batch, size_t row)
{
    typedef uint16_t codes __attribute__((vector_size(sizeof(words)), aligned(1), may_alias));
    const codes *means = (const codes *)(batch->mean + row * batch->count);
    uint16_t lowest = cutter->lowest, range = cutter->highest - lowest;
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (int v = 0; v < BATCH_PAIRS / (2 * LANES); v++)
        bits |= lanes_top_bits_16((words)((codes)(means[v] - lowest) <= range)) << 2 * LANES * v;
    return bits & last_word_mask(batch->count);
}

void cut_tracts(const struct tract_cutter *cutter, const struct batch *batch, struct bytes *pieces)
{
    const struct listed_point *points = cutter->points;
    uint32_t starts[BATCH_PAIRS] = {0};
    uint64_t before = 0;
    for (uint32_t p = 0; p <= cutter->count; p++) {
        if (p && p < cutter->count && points[p].row == points[p - 1].row) continue;
        uint64_t now = p < cutter->count ? in_tracts(cutter, batch, points[p].row) : 0;
        EACH_BIT(lane, before & ~now, 0UL)
        {
            uint32_t first = starts[lane];
            if (!first || p == cutter->count ||
                points[p - 1].morgans - points[first].morgans >= cutter->least_morgans)
                add_run(cutter, batch, (uint32_t)lane, first, p, pieces);
        }
        EACH_BIT(lane, now & ~before, 0UL) starts[lane] = p;
        before = now;
    }
}
