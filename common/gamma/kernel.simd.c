/* The passes of the default filter. A lane is a pair, so no result depends on the vectors' width
 * or on the other pairs of the batch. */
#include <string.h>

#include "gamma/plan.h"
#include "gamma/rough.h"
#include "simd/lanes.h"
#include "stream/codes.h"

typedef floats value;
#define v_add(a, b) ((a) + (b))
#define v_mul(a, b) ((a) * (b))
#define v_div(a, b) ((a) / (b))
#define v_fma lanes_fma
#define v_max lanes_max
#define v_min lanes_min
#define v_constant splat
/* In units of 1 / ROUGH_OCTAVE, to save a multiplication. */
#define v_log_ratio(a, b) __builtin_convertvector((ints)((words)(a) - (words)(b)), floats)
#include "gamma/cell.h"

/* A step's arithmetic is one long chain, so several vectors are kept in flight. */
enum { VECTORS = 4, GROUP = VECTORS * LANES, WORD_BITS = 32, WORD_STEPS = WORD_BITS / PROBES };
#define EACH_VECTOR UNROLLED for (int v = 0; v < VECTORS; v++)

typedef uint32_t word __attribute__((may_alias));

/* Up to GROUP pairs of a batch, from `first`; spare lanes repeat the last pair. */
struct group {
    const struct gamma_plan *plan;
    struct batch *batch;
    uint32_t first, count;
    struct pair pairs[GROUP];

    /* For the steps from `start`, of which there are at most BLOCK_STEPS. */
    uint32_t start, end;
    _Alignas(64) struct evidence evidence[BLOCK_STEPS][VECTORS];
    struct belief entering[BLOCK_STEPS][VECTORS];
};

/* Word `index` of each pair's two haplotypes, in a plane with `stride` 64-bit words a haplotype. */
INLINE void gather(const struct group *group, const uint64_t *plane, size_t stride, size_t index,
                   words a[VECTORS], words b[VECTORS])
{
    const word *column = (const word *)plane + index;
    for (int i = 0; i < GROUP; i++) {
        ((word *)a)[i] = column[2 * stride * group->pairs[i].a];
        ((word *)b)[i] = column[2 * stride * group->pairs[i].b];
    }
}

static void compare_sites(const struct group *group, size_t index, words differ[VECTORS],
                          words share[VECTORS])
{
    const struct chunk *chunk = group->plan->chunk;
    words a[VECTORS], b[VECTORS];
    gather(group, chunk->carriers, chunk_words(chunk), index, a, b);
    EACH_VECTOR differ[v] = a[v] ^ b[v], share[v] = a[v] & b[v];
    if (!chunk->missing) return;
    gather(group, chunk->missing, chunk_words(chunk), index, a, b);
    EACH_VECTOR differ[v] &= ~(a[v] | b[v]);
}

/* Add the exposure of the probes at which neither haplotype is hidden. */
static void expose_probes(struct group *group)
{
    const struct probes *probes = &group->plan->probes;
    words a[VECTORS], b[VECTORS], seen[VECTORS] = {0};
    for (uint32_t k = group->start; k < group->end; k++) {
        if (k == group->start || k % WORD_STEPS == 0) {
            gather(group, probes->hidden, probes->words, k / WORD_STEPS, a, b);
            EACH_VECTOR seen[v] = ~(a[v] | b[v]);
        }
        struct evidence *sum = group->evidence[k - group->start];
        UNROLLED for (uint32_t i = 0; i < PROBES; i++)
        {
            uint32_t bit = 1U << (k % WORD_STEPS * PROBES + i);
            float part = group->plan->at_steps[k].exposure * probes->shares[k][i];
            EACH_VECTOR sum[v].rate = lanes_add_where(sum[v].rate, seen[v], bit, part);
        }
    }
}

/* Move to the steps from `start` to `end`, and sum each one's evidence. */
static void sum_evidence(struct group *group, uint32_t start, uint32_t end)
{
    const struct gamma_plan *plan = group->plan;
    group->start = start, group->end = end;
    words differ[VECTORS] = {0}, share[VECTORS] = {0};
    uint32_t s = plan->steps.at[start].first_site, loaded = s;
    for (uint32_t k = start; k < end; k++) {
        struct evidence sum[VECTORS];
        floats exposure = splat(plan->probes.hidden ? 0 : plan->at_steps[k].exposure);
        EACH_VECTOR sum[v] = (struct evidence){splat(0), exposure, splat(0)};
        for (; s < plan->steps.at[k + 1].first_site; s++) {
            if (s == loaded) {
                compare_sites(group, s / WORD_BITS, differ, share);
                loaded = (s / WORD_BITS + 1) * WORD_BITS;
            }
            const float *adds = plan->at_sites[s].adds;
            uint32_t bit = 1U << s % WORD_BITS;
            EACH_VECTOR
            {
                sum[v].shape = lanes_add_where(sum[v].shape, differ[v], bit, adds[DIFFER_SHAPE]);
                sum[v].shock = lanes_add_where(sum[v].shock, differ[v], bit, adds[DIFFER_SHOCK]);
                sum[v].rate = lanes_add_where(sum[v].rate, share[v], bit, adds[SHARE_RATE]);
                sum[v].rate = lanes_add_where(sum[v].rate, differ[v], bit, adds[DIFFER_RATE]);
                sum[v].shape = lanes_add_where(sum[v].shape, share[v], bit, adds[SHARE_SHAPE]);
            }
        }
        EACH_VECTOR group->evidence[k - start][v] = sum[v];
    }
    if (plan->probes.hidden) expose_probes(group);
}

INLINE void splat_all(floats *to, const float *from, int count, float scale)
{
    UNROLLED for (int i = 0; i < count; i++) to[i] = splat(from[i] * scale);
}

INLINE void rest_at(const struct group *group, uint32_t k, enum direction direction,
                    struct belief beliefs[VECTORS])
{
    floats jump[COMPONENTS * JUMP_TERMS];
    splat_all(jump, group->plan->at_steps[k].jump[direction], COMPONENTS * JUMP_TERMS, 1);
    EACH_VECTOR beliefs[v] = cell_rest(jump);
}

/* Take the beliefs through step `k`, leaving in `entering` what they were before its evidence. */
INLINE void advance(const struct group *group, uint32_t k, enum direction direction,
                    struct belief beliefs[VECTORS], struct belief entering[VECTORS])
{
    floats jump[COMPONENTS * JUMP_TERMS];
    splat_all(jump, group->plan->at_steps[k].jump[direction], COMPONENTS * JUMP_TERMS, 1);
    EACH_VECTOR
    {
        struct evidence evidence = group->evidence[k - group->start][v];
        entering[v] = cell_jump(beliefs[v], evidence, jump);
        beliefs[v] = cell_observe(entering[v], evidence);
    }
}

/* Pass over the steps from `start` to `end`, or back, for the beliefs alone. */
INLINE void pass_over(struct group *group, uint32_t start, uint32_t end, enum direction direction,
                      struct belief kept[VECTORS])
{
    for (uint32_t count; (count = MIN(end - start, BLOCK_STEPS));) {
        uint32_t first = direction == FORWARD ? (start += count) - count : (end -= count);
        sum_evidence(group, first, first + count);
        struct belief beliefs[VECTORS], entering[VECTORS];
        EACH_VECTOR beliefs[v] = kept[v];
        for (uint32_t i = 0; i < count; i++)
            advance(group, first + (direction == FORWARD ? i : count - 1 - i), direction, beliefs,
                    entering);
        EACH_VECTOR kept[v] = beliefs[v];
    }
}

static uint32_t block_start(const struct gamma_plan *plan, uint32_t block)
{
    return MIN(plan->steps.first_reported + block * BLOCK_STEPS, plan->steps.end_reported);
}

/* Pass forward over a block, keeping the belief that enters each step. */
static void replay(struct group *group, uint32_t block, struct belief kept[VECTORS])
{
    sum_evidence(group, block_start(group->plan, block), block_start(group->plan, block + 1));
    struct belief beliefs[VECTORS];
    EACH_VECTOR beliefs[v] = kept[v];
    for (uint32_t k = group->start, end = group->end; k < end; k++)
        advance(group, k, FORWARD, beliefs, group->entering[k - group->start]);
    EACH_VECTOR kept[v] = beliefs[v];
}

/* round(scale · logarithm + offset), held between `least` and `most` even if it is NaN. */
INLINE ints code_of(floats logarithm, float scale, float offset, float least, float most)
{
    floats code = lanes_fma(logarithm, splat(scale / ROUGH_OCTAVE), splat(offset + 0.5F));
    return __builtin_convertvector(lanes_min(lanes_max(code, splat(least)), splat(most)), ints);
}

INLINE void report(const struct group *group, uint32_t k, const struct belief backward[VECTORS],
                   const floats *weights)
{
    enum { GRAINS = MEAN_PER_OCTAVE / MEAN_GRAIN, MOST_GRAINS = MEAN_CODES / MEAN_GRAIN - 1 };
    const struct gamma_plan *plan = group->plan;
    uint32_t row = plan->steps.at[k].row;
    if (row == NO_INDEX) return;
    size_t cell = (size_t)row * BATCH_PAIRS + group->first;
    uint16_t *means = group->batch->mean + cell;
    uint8_t *shapes = group->batch->shape + cell;
    float mean_offset = (plan->log_unit + MEAN_OFFSET) * GRAINS;
    floats bias[HEAD_BIASES];
    splat_all(bias, plan->at_steps[k].bias, HEAD_BIASES, ROUGH_OCTAVE);
    const struct belief *forward = group->entering[k - group->start];
    const struct evidence *evidence = group->evidence[k - group->start];
    EACH_VECTOR
    {
        struct posterior p = cell_combine(forward[v], backward[v], evidence[v], bias, weights);
        ints grains = code_of(p.log_mean, GRAINS, mean_offset, 1, MOST_GRAINS);
        ints shape = code_of(p.log_shape, SHAPE_PER_OCTAVE, SHAPE_OFFSET * SHAPE_PER_OCTAVE, 0,
                             SHAPE_CODES - 1);
        lanes_store_16(means + (size_t)v * LANES, grains * MEAN_GRAIN);
        lanes_store_8(shapes + (size_t)v * LANES, shape);
    }
}

/* Copy a block's checkpoint from the beliefs, or to them. */
static void copy_checkpoint(const struct group *group, uint32_t block, bool saving,
                            struct belief beliefs[VECTORS])
{
    for (size_t part = 0; part < BELIEF_FLOATS; part++) {
        size_t at = ((size_t)block * BELIEF_FLOATS + part) * group->batch->count + group->first;
        float *stored = (float *)group->batch->checkpoints.data + at;
        floats lanes[VECTORS];
        EACH_VECTOR lanes[v] = saving ? ((floats *)&beliefs[v])[part] : splat(1);
        memcpy(saving ? (void *)stored : lanes, saving ? (void *)lanes : stored,
               group->count * sizeof(float));
        EACH_VECTOR((floats *)&beliefs[v])[part] = lanes[v];
    }
}

static void forward_group(struct group *group)
{
    struct belief beliefs[VECTORS];
    rest_at(group, 0, FORWARD, beliefs);
    for (uint32_t block = 0, done = 0; block < gamma_blocks(group->plan); block++) {
        pass_over(group, done, block_start(group->plan, block), FORWARD, beliefs);
        done = block_start(group->plan, block);
        copy_checkpoint(group, block, true, beliefs);
    }
}

static void backward_group(struct group *group)
{
    const struct steps *steps = &group->plan->steps;
    floats weights[HEAD_WEIGHTS];
    splat_all(weights, group->plan->constants, HEAD_WEIGHTS, 1);
    struct belief forward[VECTORS], beliefs[VECTORS], entering[VECTORS];
    rest_at(group, steps->count - 1, BACKWARD, beliefs);
    pass_over(group, steps->end_reported, steps->count, BACKWARD, beliefs);
    for (uint32_t block = gamma_blocks(group->plan); block-- > 0;) {
        copy_checkpoint(group, block, false, forward);
        replay(group, block, forward);
        for (uint32_t k = group->end; k-- > group->start;) {
            advance(group, k, BACKWARD, beliefs, entering);
            report(group, k, entering, weights);
        }
    }
}

/* The posterior with a backward pass that knows nothing. */
static void densities_group(struct group *group)
{
    floats weights[HEAD_WEIGHTS];
    splat_all(weights, group->plan->constants, HEAD_WEIGHTS, 1);
    struct belief beliefs[VECTORS], rest[VECTORS];
    rest_at(group, 0, FORWARD, beliefs);
    pass_over(group, 0, group->plan->steps.first_reported, FORWARD, beliefs);
    for (uint32_t block = 0; block < gamma_blocks(group->plan); block++) {
        replay(group, block, beliefs);
        for (uint32_t k = group->start; k < group->end; k++) {
            rest_at(group, k, BACKWARD, rest);
            report(group, k, rest, weights);
        }
    }
}

static void each_group(const struct gamma_plan *plan, struct batch *batch,
                       void (*pass)(struct group *))
{
    struct group group;
    group.plan = plan;
    group.batch = batch;
    for (group.first = 0; plan->steps.rows && group.first < batch->count; group.first += GROUP) {
        group.count = MIN(GROUP, batch->count - group.first);
        for (uint32_t i = 0; i < GROUP; i++)
            group.pairs[i] = batch->pairs[group.first + MIN(i, group.count - 1)];
        pass(&group);
    }
}

/* Rows are written BATCH_PAIRS wide; a smaller batch stores them closed up. */
static void close_up(const struct gamma_plan *plan, struct batch *batch)
{
    size_t count = batch->count;
    for (size_t row = 1; count < BATCH_PAIRS && row < plan->steps.rows; row++) {
        memmove(batch->mean + row * count, batch->mean + row * BATCH_PAIRS,
                count * sizeof *batch->mean);
        memmove(batch->shape + row * count, batch->shape + row * BATCH_PAIRS, count);
    }
}

static void forward(const struct gamma_plan *plan, struct batch *batch)
{
    each_group(plan, batch, forward_group);
}

static void backward(const struct gamma_plan *plan, struct batch *batch)
{
    each_group(plan, batch, backward_group);
    close_up(plan, batch);
}

static void densities(const struct gamma_plan *plan, struct batch *batch)
{
    each_group(plan, batch, densities_group);
    close_up(plan, batch);
}

const struct gamma_kernels ISA_NAME(gamma_kernels) = {forward, backward, densities};
