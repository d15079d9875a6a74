#include "tmrca/cnn/rows.h"

#include <math.h>

#include "popgen/history.h"
#include "stream/codes.h"

enum { LEFT, RIGHT };

/* Places positions that do not descend. */
struct cursor {
    const struct header *header;
    const struct chunk *chunk;
    const struct steps *steps;
    const struct site_bins *bins;
    uint32_t part, step; /* the first part that does not end before the position; and its step */
};

/* With the filter, a long stretch without a difference is evidence too, which the filter has. */
static float reach(const struct cursor *cursor, int64_t from, int64_t to)
{
    const struct chunk *chunk = cursor->chunk;
    double rate = chunk_morgans(chunk, to) - chunk_morgans(chunk, from);
    if (cursor->steps)
        rate += cursor->header->mu * chunk_mutable_bp(chunk, (struct interval){from, to});
    return (float)population_scaled(cursor->header->ne, rate);
}

static int64_t first_position(const struct cursor *cursor, uint32_t part)
{
    return cursor->chunk->sites[cursor->bins->part_sites[part]].position;
}

static int64_t last_position(const struct cursor *cursor, uint32_t part)
{
    return cursor->chunk->sites[cursor->bins->part_sites[part + 1] - 1].position;
}

/* By genetic length, if the gap has any. */
static float share_of_gap(const struct chunk *chunk, int64_t left, int64_t position, int64_t right)
{
    double start = chunk_morgans(chunk, left), morgans = chunk_morgans(chunk, right) - start;
    return (float)(morgans > 0 ? (chunk_morgans(chunk, position) - start) / morgans
                               : (double)(position - left) / (double)(right - left));
}

static struct row row_at(struct cursor *cursor, int64_t position)
{
    const struct steps *steps = cursor->steps;
    uint32_t count = cursor->bins->part_count;
    while (cursor->part < count && last_position(cursor, cursor->part) < position) cursor->part++;
    while (steps && cursor->step + 1 < steps->count &&
           steps->at[cursor->step + 1].start <= position)
        cursor->step++;
    uint32_t next = cursor->part;
    struct row row = {.parts = {(int)next, (int)next}, .step = (int)cursor->step};
    if (next < count && first_position(cursor, next) <= position) return row;
    row.parts[LEFT] -= next > 0;
    row.parts[RIGHT] -= next == count && count;
    int64_t left = next ? last_position(cursor, next - 1) : 0;
    int64_t right = next < count ? first_position(cursor, next) : 0;
    row.reaches[LEFT] = next ? reach(cursor, left, position) : INFINITY;
    row.reaches[RIGHT] = next < count ? reach(cursor, position, right) : INFINITY;
    if (next && next < count) row.rightward = share_of_gap(cursor->chunk, left, position, right);
    return row;
}

/* The point before the chunk's first, which the chunk does not list. */
static int64_t position_before(const struct header *header, const struct chunk *chunk)
{
    int64_t first = chunk->points[0].position,
            position = header->stride ? first - header->stride : -1;
    uint32_t next = FIRST_FROM(chunk->sites, chunk->site_count, first);
    return header->at_sites && next ? MAX(position, chunk->sites[next - 1].position) : position;
}

struct rows rows_lay_out(const struct header *header, const struct chunk *chunk,
                         const struct steps *steps, const struct site_bins *bins)
{
    struct rows rows = {.at = NEW(struct row, chunk->point_count),
                        .of_point = NEW(uint32_t, chunk->point_count)};
    if (!chunk->point_count) return rows;
    struct cursor cursor = {header, chunk, steps, bins, 0, 0};
    struct row last = row_at(&cursor, position_before(header, chunk));
    for (uint32_t p = 0; p < chunk->point_count; p++) {
        struct row row = row_at(&cursor, chunk->points[p].position);
        row.last_part = last.parts[LEFT];
        row.last_rightward = last.rightward;
        if (!(p && ROW_IS_IN_PART(row) && ROW_IS_IN_PART(last) && row.last_part == row.parts[LEFT]))
            rows.at[rows.count++] = row;
        rows.of_point[p] = rows.count - 1;
        last = row;
    }
    if (bins->count)
        rows.bins = (struct span){part_bin(bins, (size_t)rows.at[0].last_part),
                                  part_bin(bins, (size_t)last.parts[RIGHT]) + 1};
    return rows;
}

void rows_free(struct rows *rows)
{
    FREE_ALL(rows->at, rows->of_point);
    *rows = (struct rows){0};
}

static uint16_t round_mean(double code)
{
    long grains = lround(code / MEAN_GRAIN);
    return (uint16_t)(MIN(MAX(grains, 1), MEAN_CODES / MEAN_GRAIN - 1) * MEAN_GRAIN);
}

void rows_make_piecewise(const struct chunk *chunk, struct batch *batch, double threshold)
{
    size_t count = batch->count, rows = chunk->row_count, starts[BATCH_PAIRS] = {0};
    double sums[BATCH_PAIRS] = {0}, points[BATCH_PAIRS] = {0};
    for (size_t row = 0, p = 0; row < rows; row++) {
        double weight = 0;
        for (; p < chunk->point_count && chunk->rows[p] == row; p++) weight++;
        for (size_t i = 0; i < count; i++) {
            sums[i] += weight * exp2f((float)batch->mean[row * count + i] / MEAN_PER_OCTAVE);
            points[i] += weight;
            if (row + 1 < rows && batch->breakpoint[(row + 1) * count + i] < 255 * threshold)
                continue;
            uint16_t mean = round_mean(log2(sums[i] / points[i]) * MEAN_PER_OCTAVE);
            for (; starts[i] <= row; starts[i]++) batch->mean[starts[i] * count + i] = mean;
            sums[i] = points[i] = 0;
        }
    }
}
