#include "tmrca/cnn/points.h"

#include <math.h>

#include "stream/codes.h"

enum { LEFT, RIGHT, SIDES };

/* For sequence, a long stretch without a difference is evidence too, which the filter has. */
static float reach(const struct panel *panel, int64_t from, int64_t to)
{
    const struct chunk *chunk = panel->chunk;
    double distance = panel->rho * (chunk_morgans(chunk, to) - chunk_morgans(chunk, from));
    if (panel->set->baseline >= 0)
        distance += panel->theta * (double)chunk_callable_bp(chunk, (struct interval){from, to});
    return (float)distance;
}

static struct anchor anchor_at(const struct panel *panel, int64_t position)
{
    const struct chunk *chunk = panel->chunk;
    uint32_t next = FIRST_FROM(chunk->sites, chunk->site_count, position);
    struct anchor anchor = {.reaches = {INFINITY, INFINITY}};
    if (!chunk->site_count) return anchor;
    anchor.sites[RIGHT] = MIN(next, chunk->site_count - 1);
    int64_t right = chunk->sites[anchor.sites[RIGHT]].position;
    anchor.sites[LEFT] = right == position ? next : next - (next > 0);
    int64_t left = chunk->sites[anchor.sites[LEFT]].position;
    if (left <= position) anchor.reaches[LEFT] = reach(panel, left, position);
    if (position <= right) anchor.reaches[RIGHT] = reach(panel, position, right);
    anchor.place = anchor.sites[LEFT];
    if (left == right) return anchor;
    double start = chunk_morgans(chunk, left), morgans = chunk_morgans(chunk, right) - start;
    anchor.place += morgans > 0 ? (chunk_morgans(chunk, position) - start) / morgans
                                : (double)(position - left) / (double)(right - left);
    return anchor;
}

/* The point before the chunk's first, which the chunk does not list. */
static double place_before(const struct header *header, const struct panel *panel, double first)
{
    int64_t position = panel->chunk->points[0].position;
    double place = header->stride ? anchor_at(panel, position - header->stride).place : 0;
    return header->at_sites ? fmax(place, ceil(first) - 1) : place;
}

void anchors_place(struct anchors *anchors, const struct header *header, const struct panel *panel)
{
    const struct chunk *chunk = panel->chunk;
    size_t count = chunk->point_count;
    struct anchor *at = xrealloc(anchors->at, count, sizeof *at);
    *anchors = (struct anchors){at, count, {0, 0}, mean_encode(2 * header->ne)};
    for (size_t p = 0; p < count; p++) {
        at[p] = anchor_at(panel, chunk->points[p].position);
        at[p].last_place = p ? at[p - 1].place : place_before(header, panel, at[p].place);
    }
    if (count && chunk->site_count)
        anchors->span = (struct span){MIN((size_t)at[0].last_place, at[0].sites[LEFT]),
                                      at[count - 1].sites[RIGHT] + 1};
}

static uint8_t code_chance(uint32_t out_of_sure)
{
    return (uint8_t)((out_of_sure + 128) / 257);
}

/* A gap's breakpoints fall evenly along its genetic length. */
static uint8_t breakpoint_before(const struct anchor *anchor, const uint16_t *chances)
{
    double none = 1;
    for (size_t s = (size_t)anchor->last_place + 1; (double)s - 1 < anchor->place; s++) {
        double covered = fmin(anchor->place, (double)s) - fmax(anchor->last_place, (double)s - 1);
        none *= pow(1 - (double)chances[s] / SURE, covered);
    }
    return code_chance((uint32_t)((1 - none) * SURE + 0.5));
}

struct codes {
    double mean, shape;
};

/* The filter's posterior in one of its rows, or else the prior. */
static struct codes fallback(const struct anchors *anchors, const struct findings *findings,
                             const uint32_t *rows, size_t index, size_t pair)
{
    if (!rows) return (struct codes){anchors->prior_code, SHAPE_OFFSET * SHAPE_PER_OCTAVE};
    size_t at = (size_t)rows[index] * findings->tile->count + pair;
    return (struct codes){findings->tile->mean[at], findings->tile->shape[at]};
}

/* Between sites, the network's corrections to the fallback are interpolated. They fade by the
 * chance that the pair's TMRCA has changed on the way to both sites. */
static struct codes between_sites(const struct anchors *anchors, const struct findings *findings,
                                  size_t point, size_t pair)
{
    const struct guide *guide = findings->guide;
    const struct anchor *anchor = &anchors->at[point];
    const struct estimate *estimate = &findings->estimates[pair];
    struct codes codes = fallback(anchors, findings, guide ? guide->point_rows : NULL, point, pair);
    struct codes change = {0, 0};
    double cut_off = 1, rightward = anchor->place - anchor->sites[LEFT];
    for (int side = LEFT; side < SIDES && anchors->span.end; side++) {
        size_t s = anchor->sites[side];
        struct codes base = fallback(anchors, findings, guide ? guide->site_rows : NULL, s, pair);
        float octaves = (float)(estimate->mean[s] - anchors->prior_code) / MEAN_PER_OCTAVE;
        double share = side == RIGHT ? rightward : 1 - rightward;
        cut_off *= 1 - 1 / (1 + anchor->reaches[side] * exp2f(octaves));
        change.mean += share * (estimate->mean[s] - base.mean);
        change.shape += share * (estimate->shape[s] - base.shape);
    }
    return (struct codes){codes.mean + (1 - cut_off) * change.mean,
                          codes.shape + (1 - cut_off) * change.shape};
}

static uint16_t round_mean(double code)
{
    long grains = lround(code / MEAN_GRAIN);
    return (uint16_t)(MIN(MAX(grains, 1), MEAN_CODES / MEAN_GRAIN - 1) * MEAN_GRAIN);
}

static void fill_row(const struct anchors *anchors, const struct findings *findings, size_t point,
                     struct batch *batch)
{
    const struct anchor *anchor = &anchors->at[point];
    const struct estimate *estimates = findings->estimates;
    size_t count = batch->count, s = anchor->sites[LEFT];
    uint16_t *restrict means = batch->mean + point * count;
    uint8_t *restrict shapes = batch->shape + point * count;
    uint8_t *restrict chances = batch->breakpoint + point * count;
    bool at_site = s == anchor->sites[RIGHT] && anchor->reaches[LEFT] + anchor->reaches[RIGHT] == 0;
    bool one_gap = at_site && anchor->last_place + 1 == anchor->place;
    for (size_t i = 0; at_site && i < count; i++) {
        means[i] = estimates[i].mean[s];
        shapes[i] = estimates[i].shape[s];
        chances[i] = code_chance(estimates[i].breakpoint[s]);
    }
    for (size_t i = 0; !at_site && i < count; i++) {
        struct codes codes = between_sites(anchors, findings, point, i);
        means[i] = round_mean(codes.mean);
        shapes[i] = (uint8_t)lround(fmin(fmax(codes.shape, 0), SHAPE_CODES - 1));
    }
    for (size_t i = 0; !one_gap && i < count; i++)
        chances[i] = breakpoint_before(anchor, estimates[i].breakpoint);
}

void points_fill(const struct anchors *anchors, const struct findings *findings,
                 struct batch *batch)
{
    batch_reserve(batch, (uint32_t)anchors->count);
    for (size_t point = 0; point < anchors->count; point++)
        fill_row(anchors, findings, point, batch);
}

void points_make_piecewise(struct batch *batch, size_t rows, double threshold)
{
    size_t count = batch->count, starts[BATCH_PAIRS] = {0};
    double sums[BATCH_PAIRS] = {0};
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < count; i++) {
            sums[i] += exp2f((float)batch->mean[row * count + i] / MEAN_PER_OCTAVE);
            if (row + 1 < rows && batch->breakpoint[(row + 1) * count + i] < 255 * threshold)
                continue;
            uint16_t mean =
                round_mean(log2(sums[i] / (double)(row + 1 - starts[i])) * MEAN_PER_OCTAVE);
            for (; starts[i] <= row; starts[i]++) batch->mean[starts[i] * count + i] = mean;
            sums[i] = 0;
        }
}
