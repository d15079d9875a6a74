#include "analysis/scan/baseline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/selection/significance.h"
#include "popgen/history.h"

/* How far each stretch reaches to each side, in the length of a block; and at least in blocks. */
static const double NEAR_REACH = 8, FAR_REACH = 70;
/* A strong sweep may fill most of even that stretch, so its least swept fifth sets the baseline. */
static const double QUIET = 0.2;
enum { FEWEST_NEAR = 1, FEWEST_FAR = 4, MOST_FAR = 70 };

static size_t figures_a_group(const struct scan_rules *rules)
{
    return 1 + rules->age_count;
}

/* A mean TMRCA's last digit depends on where the regions were cut, and so is dropped. */
static float coarse(double time)
{
    return (float)exp2(round(64 * log2(time)) / 64);
}

static void close_block(struct blocks *blocks)
{
    const struct scan_rules *rules = blocks->rules;
    counter *total = blocks->total;
    if (!total[BIN_POINTS]) return;
    blocks->open.place =
        (struct place){header_theta(blocks->header) * blocks->open_bp / (double)total[BIN_POINTS],
                       population_scaled(blocks->header->ne, bin_map_mean(total))};
    size_t width = rules->group_count * figures_a_group(rules);
    RESERVE(blocks->figures, blocks->figure_capacity, (blocks->count + 1) * width);
    float *to = blocks->figures + blocks->count * width;
    for (size_t g = 0; g < rules->group_count; g++) {
        double figures[MOST_FIGURES];
        bin_figures(total, rules, g, figures);
        *to++ = coarse(figures[SUM_TIME]);
        for (size_t k = 0; k < rules->age_count; k++) *to++ = (float)figures[ages_lead(rules) + k];
    }
    PUSH(blocks->blocks, blocks->count, blocks->block_capacity, blocks->open);
    memset(total, 0, bin_width(rules) * sizeof *total);
}

static void close_bin(struct blocks *blocks)
{
    const struct header *header = blocks->header;
    const counter *bin = blocks->bin;
    int64_t step = blocks->rules->step, start = (int64_t)bin[BIN_INDEX] * step;
    double callable = (double)bin[BIN_CALLABLE] / (double)header->samples.count / (double)step;
    if (!bin[BIN_POINTS] || callable < blocks->least_callable) return;
    double bp = (double)start + (double)step / 2;
    double place = place_in_blocks((struct place){
        header_theta(header) * bp, population_scaled(header->ne, bin_map_mean(bin))});
    if (blocks->contig != blocks->open.contig || place >= blocks->open_from + 1)
        close_block(blocks);
    if (!blocks->total[BIN_POINTS]) {
        blocks->open = (struct block){.contig = blocks->contig, .span.start = start};
        blocks->open_from = place;
        blocks->open_bp = 0;
    }
    blocks->open.span.end = start + step;
    blocks->open_bp += bp * (double)bin[BIN_POINTS];
    for (size_t i = BIN_POINTS; i < bin_width(blocks->rules); i++) blocks->total[i] += bin[i];
}

void baseline_blocks_add(struct blocks *blocks, size_t contig, const counter *bin)
{
    size_t width = bin_width(blocks->rules);
    if (!blocks->bin) {
        blocks->bin = NEW(counter, width);
        blocks->total = NEW(counter, width);
    }
    if (contig == blocks->contig && bin[BIN_INDEX] == blocks->bin[BIN_INDEX]) {
        for (size_t i = BIN_POINTS; i < width; i++) blocks->bin[i] += bin[i];
        return;
    }
    close_bin(blocks);
    blocks->contig = contig;
    memcpy(blocks->bin, bin, width * sizeof *bin);
}

void baseline_blocks_finish(struct blocks *blocks)
{
    if (!blocks->bin) return;
    close_bin(blocks);
    close_block(blocks);
}

void baseline_blocks_free(struct blocks *blocks)
{
    FREE_ALL(blocks->blocks, blocks->figures, blocks->bin, blocks->total);
}

/* A run of blocks. */
struct block_range {
    size_t first, end;
};

static bool is_within(const struct block *block, const struct block *origin, double reach)
{
    return fabs(place_in_blocks(block->place) - place_in_blocks(origin->place)) <= reach;
}

static struct block_range widen(const struct baseline *baseline, size_t contig, double reach,
                                size_t fewest)
{
    const struct block *all = baseline->blocks->blocks;
    size_t first = baseline->first, end = baseline->end;
    for (size_t n = 0; n < MOST_FAR && first && all[first - 1].contig == contig; n++, first--)
        if (n >= fewest && !is_within(&all[first - 1], &all[baseline->first - 1], reach)) break;
    for (size_t n = 0; n < MOST_FAR && end < baseline->blocks->count && all[end].contig == contig;
         n++, end++)
        if (n >= fewest && !is_within(&all[end], &all[baseline->end], reach)) break;
    return (struct block_range){first, end};
}

static struct place length_of(const struct blocks *blocks, struct block_range range)
{
    if (range.first == range.end) return (struct place){0};
    struct place from = blocks->blocks[range.first].place;
    struct place to = blocks->blocks[range.end - 1].place;
    return (struct place){to.theta - from.theta, fabs(to.rho - from.rho)};
}

/* One of the blocks' figures, outside the window. */
struct ordered {
    size_t count;
    double values[2 * MOST_FAR];
};

static void put_in_order(struct ordered *ordered, const struct baseline *baseline,
                         struct block_range range, size_t figure)
{
    const struct blocks *blocks = baseline->blocks;
    size_t width = blocks->rules->group_count * figures_a_group(blocks->rules);
    ordered->count = 0;
    for (size_t b = range.first; b < range.end; b++) {
        double value = blocks->figures[b * width + figure];
        if (isnan(value) || (b >= baseline->first && b < baseline->end)) continue;
        size_t at = ordered->count++;
        for (; at && ordered->values[at - 1] > value; at--)
            ordered->values[at] = ordered->values[at - 1];
        ordered->values[at] = value;
    }
}

static double quantile(const struct ordered *ordered, double level)
{
    if (!ordered->count) return NAN;
    double at = level * (double)(ordered->count - 1), below = ordered->values[(size_t)at];
    return below + (at - floor(at)) * (ordered->values[(size_t)ceil(at)] - below);
}

static void describe(struct baseline *baseline, size_t contig)
{
    const struct blocks *blocks = baseline->blocks;
    struct block_range near = widen(baseline, contig, NEAR_REACH, FEWEST_NEAR);
    struct block_range far = widen(baseline, contig, FAR_REACH, FEWEST_FAR);
    baseline->close = length_of(blocks, widen(baseline, contig, -1, 1));
    baseline->near = length_of(blocks, near);
    baseline->far = length_of(blocks, far);
    for (size_t g = 0; g < blocks->rules->group_count; g++) {
        struct usual *usual = &baseline->groups[g];
        struct ordered ordered;
        size_t figure = g * figures_a_group(blocks->rules);
        put_in_order(&ordered, baseline, near, figure);
        usual->near_tmrca = quantile(&ordered, 1 - QUIET);
        put_in_order(&ordered, baseline, far, figure);
        usual->tmrca = quantile(&ordered, 1 - QUIET);
        usual->blocks = (double)ordered.count;
        for (size_t k = 0; k < blocks->rules->age_count; k++) {
            put_in_order(&ordered, baseline, far, figure + 1 + k);
            usual->shares[k] = quantile(&ordered, QUIET);
        }
    }
}

bool baseline_move(struct baseline *baseline, size_t contig, struct interval window)
{
    const struct block *all = baseline->blocks->blocks;
    size_t count = baseline->blocks->count, first = baseline->first, end;
    while (first < count && (all[first].contig < contig ||
                             (all[first].contig == contig && all[first].span.end <= window.start)))
        first++;
    for (end = MAX(first, baseline->end);
         end < count && all[end].contig == contig && all[end].span.start < window.end;)
        end++;
    if (!baseline->groups)
        baseline->groups = NEW(struct usual, baseline->blocks->rules->group_count);
    else if (first == baseline->first && end == baseline->end && contig == baseline->contig)
        return false;
    baseline->first = first;
    baseline->end = end;
    baseline->contig = contig;
    describe(baseline, contig);
    return true;
}

void baseline_free(struct baseline *baseline)
{
    free(baseline->groups);
}
