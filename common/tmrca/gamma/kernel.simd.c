/* The passes of the default filter. A lane is a pair, so no result depends on the vectors' width
 * or on the other pairs of the batch. */
#include <string.h>

#include "base/rough.h"
#include "simd/lanes.h"
#include "stream/codes.h"
#include "tmrca/gamma/prepared.h"
#include "tmrca/gamma/rare_events.h"

typedef floats value;
#define v_add(a, b) ((a) + (b))
#define v_sub(a, b) ((a) - (b))
#define v_mul(a, b) ((a) * (b))
#define v_div(a, b) ((a) / (b))
#define v_fma lanes_fma
#define v_max lanes_max
#define v_min lanes_min
#define v_constant splat
/* In units of 1 / ROUGH_OCTAVE, to save a multiplication. */
#define v_log_ratio(a, b) __builtin_convertvector((ints)((words)(a) - (words)(b)), floats)
#include "tmrca/gamma/cell.h"

/* A step's arithmetic is one long chain, so several vectors are kept in flight. */
enum { VECTORS = 4, GROUP = VECTORS * LANES, WORD_STEPS = WORD_BITS / PROBES };
#define EACH_VECTOR UNROLLED for (int v = 0; v < VECTORS; v++)

/* Called now and then from a loop whose registers are full, but not to be compiled for size. */
#define SELDOM static __attribute__((noinline, hot))
#define UNLIKELY(condition) __builtin_expect_with_probability(condition, 1, 0.001)

/* LANES consecutive words of bits, for each pair of a group. */
typedef words slab[VECTORS][LANES];

/* Up to GROUP pairs of a batch, from `first`; spare lanes repeat the last pair. */
struct group {
    const struct gamma_chunk *prepared;
    struct batch *batch;
    uint32_t first, count;
    struct pair pairs[GROUP];
    struct rare_events rare;

    uint32_t site_slab, probe_slab, bucket; /* which are held */
    _Alignas(64) slab differ, share, hidden;
    struct evidence rare_evidence[BUCKET_STEPS][VECTORS];

    /* The bits of the next slab, to be fetched one by one while this one is worked on. */
    enum direction heading;
    uint32_t unfetched;
    const uint64_t *ahead[2 * GROUP];

    /* For the steps from `start`, of which there are at most BLOCK_STEPS. */
    uint32_t start, end;
    _Alignas(64) struct {
        struct evidence evidence[VECTORS];
        struct belief entering[VECTORS];
    } kept[BLOCK_STEPS];
};

/* One haplotype's part of slab `index`, in a plane with `stride` 64-bit words a haplotype. */
INLINE words slab_row(const uint64_t *plane, size_t stride, uint32_t haplotype, size_t index)
{
    size_t at = index * LANES / 2;
    const uint64_t *bits = plane + haplotype * stride;
    if (at + LANES / 2 <= stride) return *(const words *)(bits + at);
    words last = {0};
    if (at < stride) memcpy(&last, bits + at, (stride - at) * sizeof *bits);
    return last;
}

INLINE words either(const uint64_t *plane, size_t stride, struct pair pair, size_t index)
{
    return slab_row(plane, stride, pair.a, index) | slab_row(plane, stride, pair.b, index);
}

static void transpose_slab(slab rows)
{
    for (int v = 0; v < VECTORS; v++) lanes_transpose(rows[v]);
}

/* In a large sample, a haplotype's bits have left the cache since it was last in a pair. */
static void list_ahead(struct group *group, size_t word)
{
    const struct gamma_chunk *prepared = group->prepared;
    size_t next = group->heading == FORWARD ? word + STRIP_WORDS : word - STRIP_WORDS;
    group->unfetched = 0;
    for (int i = 0; prepared->site_steps && next < prepared->words && i < GROUP; i++) {
        group->ahead[group->unfetched++] =
            prepared->carriers + gamma_word(prepared, group->pairs[i].a, next);
        group->ahead[group->unfetched++] =
            prepared->carriers + gamma_word(prepared, group->pairs[i].b, next);
    }
}

SELDOM void load_sites(struct group *group, uint32_t index)
{
    const struct gamma_chunk *prepared = group->prepared;
    size_t word = (size_t)index * LANES / 2, first = gamma_word(prepared, 0, word);
    const uint64_t *carriers = prepared->carriers + first, *missing = prepared->missing;
    for (int i = 0; i < GROUP; i++) {
        size_t of_a = (size_t)group->pairs[i].a * STRIP_WORDS,
               of_b = (size_t)group->pairs[i].b * STRIP_WORDS;
        words a = *(const words *)(carriers + of_a), b = *(const words *)(carriers + of_b),
              differ = a ^ b;
        if (missing)
            differ &= ~(*(const words *)(missing + first + of_a) |
                        *(const words *)(missing + first + of_b));
        group->differ[i / LANES][i % LANES] = differ;
        group->share[i / LANES][i % LANES] = a & b;
    }
    transpose_slab(group->differ);
    transpose_slab(group->share);
    group->site_slab = index;
    list_ahead(group, word);
}

SELDOM void load_probes(struct group *group, uint32_t index)
{
    const struct probes *probes = &group->prepared->probes;
    for (int i = 0; i < GROUP; i++)
        group->hidden[i / LANES][i % LANES] =
            either(probes->hidden, probes->words, group->pairs[i], index);
    transpose_slab(group->hidden);
    group->probe_slab = index;
}

SELDOM void load_rare_alleles(struct group *group, uint32_t bucket)
{
    const struct rare_events *rare = &group->rare;
    memset(group->rare_evidence, 0, sizeof group->rare_evidence);
    for (uint32_t i = rare->first[bucket]; i < rare->first[bucket + 1]; i++) {
        struct rare_event event = rare->at[i];
        struct evidence *sum = &group->rare_evidence[event.step % BUCKET_STEPS][event.pair / LANES];
        const float *adds = group->prepared->at_sites[event.site].adds;
        float shared = event.shared, differ = 1 - shared;
        sum->shape[event.pair % LANES] += differ * adds[ADD_SHAPE];
        sum->rate[event.pair % LANES] += shared * adds[ADD_RATE];
        sum->shock[event.pair % LANES] += differ * adds[ADD_SHOCK];
    }
    group->bucket = bucket;
}

/* Start with the step's rare alleles, and its exposure where neither haplotype is hidden. */
INLINE void start_evidence(struct group *group, uint32_t k, struct evidence sum[VECTORS])
{
    const struct gamma_chunk *prepared = group->prepared;
    floats exposure = splat(prepared->at_steps[k].exposure);
    EACH_VECTOR sum[v] = (struct evidence){.rate = exposure};
    if (prepared->lookups.exposures) {
        uint32_t word = k / WORD_STEPS, shift = k % WORD_STEPS * PROBES;
        if (UNLIKELY(word / LANES != group->probe_slab)) load_probes(group, word / LANES);
        EACH_VECTOR sum[v].rate = lanes_lookup_sum(prepared->lookups.exposures[k].tables,
                                                   group->hidden[v][word % LANES] >> shift);
    }
    if (!prepared->site_steps) return;
    if (UNLIKELY(k / BUCKET_STEPS != group->bucket)) load_rare_alleles(group, k / BUCKET_STEPS);
    if (group->unfetched) {
        __builtin_prefetch(group->ahead[--group->unfetched], 0, 2);
        __builtin_prefetch(group->ahead[--group->unfetched], 0, 2);
    }
    EACH_VECTOR
    {
        struct evidence rare = group->rare_evidence[k % BUCKET_STEPS][v];
        sum[v] = (struct evidence){rare.shape, sum[v].rate + rare.rate, rare.shock};
    }
}

INLINE void sum_evidence(struct group *group, uint32_t k, struct evidence sum[VECTORS])
{
    const struct lookups *lookups = &group->prepared->lookups;
    start_evidence(group, k, sum);
    const struct lookup *end = lookups->at + lookups->first[k + 1];
    for (const struct lookup *at = lookups->at + lookups->first[k]; at < end; at++) {
        if (UNLIKELY(at->word / LANES != group->site_slab)) load_sites(group, at->word / LANES);
        EACH_VECTOR
        {
            words differ = group->differ[v][at->word % LANES] >> at->shift;
            words share = group->share[v][at->word % LANES] >> at->shift;
            sum[v].shape += lanes_lookup_sum(at->tables[ADD_SHAPE], differ);
            sum[v].rate += lanes_lookup_sum(at->tables[ADD_RATE], share);
            sum[v].shock += lanes_lookup_sum(at->tables[ADD_SHOCK], differ);
        }
    }
}

INLINE void splat_all(floats *to, const float *from, int count, float scale)
{
    UNROLLED for (int i = 0; i < count; i++) to[i] = splat(from[i] * scale);
}

INLINE void rest_at(const struct group *group, uint32_t k, enum direction direction,
                    struct belief beliefs[VECTORS])
{
    floats jump[JUMP_TERMS];
    splat_all(jump, group->prepared->at_steps[k].jump[direction], JUMP_TERMS, 1);
    EACH_VECTOR beliefs[v] = cell_rest(jump);
}

/* Take the beliefs through step `k`, leaving in `entering` what they were before its evidence. */
INLINE void advance(const struct group *group, uint32_t k, enum direction direction,
                    const struct evidence evidence[VECTORS], struct belief beliefs[VECTORS],
                    struct belief entering[VECTORS])
{
    floats jump[JUMP_TERMS];
    splat_all(jump, group->prepared->at_steps[k].jump[direction], JUMP_TERMS, 1);
    EACH_VECTOR
    {
        entering[v] = cell_jump(beliefs[v], evidence[v], jump);
        beliefs[v] = cell_observe(entering[v], evidence[v]);
    }
}

/* Pass over the steps from `start` to `end`, or back, for the beliefs alone. Summing a step's
 * evidence fills the time that the step before spends waiting for its own results. */
static void pass_over(struct group *group, uint32_t start, uint32_t end, enum direction direction,
                      struct belief kept[VECTORS])
{
    struct belief beliefs[VECTORS], entering[VECTORS];
    EACH_VECTOR beliefs[v] = kept[v];
    for (uint32_t i = start; i < end; i++) {
        uint32_t k = direction == FORWARD ? i : start + end - 1 - i;
        struct evidence evidence[VECTORS];
        sum_evidence(group, k, evidence);
        advance(group, k, direction, evidence, beliefs, entering);
    }
    EACH_VECTOR kept[v] = beliefs[v];
}

/* The number of the start from which a pair's pass goes. */
static uint32_t choose_start(const struct gamma_chunk *prepared, const struct burn_in *burn_in,
                             struct pair pair)
{
    const uint64_t *carriers = prepared->carriers, *missing = prepared->missing;
    int differences = 0;
    const struct start *start = burn_in->starts;
    for (; start + 1 < burn_in->starts + burn_in->count; start++) {
        for (size_t w = start->first_word; w < start->end_word; w++) {
            size_t a = gamma_word(prepared, pair.a, w), b = gamma_word(prepared, pair.b, w);
            differences += __builtin_popcountll((carriers[a] ^ carriers[b]) &
                                                ~(missing ? missing[a] | missing[b] : 0));
        }
        if (differences >= ENOUGH_DIFFERENCES) break;
    }
    return (uint32_t)(start - burn_in->starts);
}

/* Bring the beliefs up to the reported steps, each from its pair's own start. A group's passes
 * begin with this. */
INLINE void burn_in(struct group *group, enum direction direction, struct belief beliefs[VECTORS])
{
    const struct gamma_chunk *prepared = group->prepared;
    const struct burn_in *from = &prepared->burn_in[direction];
    uint32_t chosen[GROUP], farthest = 0;
    for (int i = 0; i < GROUP; i++) {
        chosen[i] = choose_start(prepared, from, group->pairs[i]);
        farthest = MAX(farthest, chosen[i]);
    }
    const struct steps *steps = &prepared->steps;
    uint32_t far = from->starts[farthest].edge;
    if (prepared->site_steps)
        rare_events_list(&group->rare, &prepared->rare, prepared->site_steps, steps->count,
                         steps->at[MIN(far, steps->first_reported)].first_site,
                         steps->at[MAX(far, steps->end_reported)].first_site, group->pairs,
                         group->count);
    uint32_t goal = direction == FORWARD ? steps->first_reported : steps->end_reported;
    for (uint32_t j = farthest + 1; j-- > 0;) {
        uint32_t edge = from->starts[j].edge, next = j ? from->starts[j - 1].edge : goal;
        struct belief rest[VECTORS];
        rest_at(group, edge - (direction == BACKWARD), direction, rest);
        EACH_VECTOR
        {
            ints begun = ((const words *)chosen)[v] > j;
            beliefs[v].alpha = lanes_select(begun, beliefs[v].alpha, rest[v].alpha);
            beliefs[v].beta = lanes_select(begun, beliefs[v].beta, rest[v].beta);
        }
        pass_over(group, MIN(edge, next), MAX(edge, next), direction, beliefs);
    }
}

static uint32_t block_start(const struct gamma_chunk *prepared, uint32_t block)
{
    return MIN(prepared->steps.first_reported + block * BLOCK_STEPS, prepared->steps.end_reported);
}

/* Pass forward over a block, keeping the belief that enters each step. */
static void replay(struct group *group, uint32_t block, struct belief kept[VECTORS])
{
    uint32_t start = group->start = block_start(group->prepared, block);
    uint32_t end = group->end = block_start(group->prepared, block + 1);
    struct belief beliefs[VECTORS];
    EACH_VECTOR beliefs[v] = kept[v];
    for (uint32_t k = start; k < end; k++) {
        struct evidence evidence[VECTORS];
        sum_evidence(group, k, evidence);
        EACH_VECTOR group->kept[k - start].evidence[v] = evidence[v];
        advance(group, k, FORWARD, evidence, beliefs, group->kept[k - start].entering);
    }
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
    const struct gamma_chunk *prepared = group->prepared;
    uint32_t row = prepared->steps.at[k].row;
    if (row == NO_INDEX) return;
    size_t cell = (size_t)row * BATCH_PAIRS + group->first;
    uint16_t *means = group->batch->mean + cell;
    uint8_t *shapes = group->batch->shape + cell;
    float mean_offset = (prepared->log_unit + MEAN_OFFSET) * GRAINS;
    floats bias[HEAD_BIASES];
    splat_all(bias, prepared->at_steps[k].bias, HEAD_BIASES, ROUGH_OCTAVE);
    const struct belief *forward = group->kept[k - group->start].entering;
    const struct evidence *evidence = group->kept[k - group->start].evidence;
    struct posterior all[VECTORS];
    EACH_VECTOR all[v] = cell_combine(forward[v], backward[v], evidence[v], bias, weights);
    EACH_VECTOR
    {
        struct posterior p = all[v];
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
    struct belief beliefs[VECTORS] = {0};
    burn_in(group, FORWARD, beliefs);
    for (uint32_t block = 0; block < gamma_blocks(group->prepared); block++) {
        pass_over(group, block_start(group->prepared, block - (block > 0)),
                  block_start(group->prepared, block), FORWARD, beliefs);
        copy_checkpoint(group, block, true, beliefs);
    }
}

static void backward_group(struct group *group)
{
    floats weights[HEAD_WEIGHTS];
    splat_all(weights, group->prepared->constants, HEAD_WEIGHTS, 1);
    struct belief forward[VECTORS], beliefs[VECTORS] = {0}, entering[VECTORS];
    burn_in(group, BACKWARD, beliefs);
    for (uint32_t block = gamma_blocks(group->prepared); block-- > 0;) {
        copy_checkpoint(group, block, false, forward);
        replay(group, block, forward);
        for (uint32_t k = group->end; k-- > group->start;) {
            advance(group, k, BACKWARD, group->kept[k - group->start].evidence, beliefs, entering);
            report(group, k, entering, weights);
        }
    }
}

/* The posterior with a backward pass that knows nothing. */
static void densities_group(struct group *group)
{
    floats weights[HEAD_WEIGHTS];
    splat_all(weights, group->prepared->constants, HEAD_WEIGHTS, 1);
    struct belief beliefs[VECTORS] = {0}, rest[VECTORS];
    burn_in(group, FORWARD, beliefs);
    for (uint32_t block = 0; block < gamma_blocks(group->prepared); block++) {
        replay(group, block, beliefs);
        for (uint32_t k = group->start; k < group->end; k++) {
            rest_at(group, k, BACKWARD, rest);
            report(group, k, rest, weights);
        }
    }
}

static void each_group(const struct gamma_chunk *prepared, struct batch *batch,
                       void (*pass)(struct group *))
{
    struct group group;
    group.prepared = prepared;
    group.batch = batch;
    group.rare = (struct rare_events){0};
    for (group.first = 0; prepared->steps.rows && group.first < batch->count;
         group.first += GROUP) {
        group.count = MIN(GROUP, batch->count - group.first);
        for (uint32_t i = 0; i < GROUP; i++)
            group.pairs[i] = batch->pairs[group.first + MIN(i, group.count - 1)];
        group.site_slab = group.probe_slab = group.bucket = NO_INDEX;
        group.unfetched = 0;
        group.heading = pass == backward_group ? BACKWARD : FORWARD;
        pass(&group);
    }
    rare_events_free(&group.rare);
}

/* Rows are written BATCH_PAIRS wide; a smaller batch stores them closed up. */
static void close_up(const struct gamma_chunk *prepared, struct batch *batch)
{
    size_t count = batch->count;
    for (size_t row = 1; count < BATCH_PAIRS && row < prepared->steps.rows; row++) {
        memmove(batch->mean + row * count, batch->mean + row * BATCH_PAIRS,
                count * sizeof *batch->mean);
        memmove(batch->shape + row * count, batch->shape + row * BATCH_PAIRS, count);
    }
}

static void forward(const struct gamma_chunk *prepared, struct batch *batch)
{
    each_group(prepared, batch, forward_group);
}

static void backward(const struct gamma_chunk *prepared, struct batch *batch)
{
    each_group(prepared, batch, backward_group);
    close_up(prepared, batch);
}

static void densities(const struct gamma_chunk *prepared, struct batch *batch)
{
    each_group(prepared, batch, densities_group);
    close_up(prepared, batch);
}

const struct gamma_kernels ISA_NAME(gamma_kernels) = {forward, backward, densities};
