/* The passes of the published filter. A lane is a pair, so no result depends on the vectors' width
 * or on the other pairs of the batch. */
#include <string.h>

#include "stream/codes.h"
#include "tmrca/flow/moves.h"
#include "tmrca/flow/segments.h"

enum { WORD_BITS = 32 };
typedef uint32_t word __attribute__((may_alias));

/* For each pair, one word of a plane of bits. */
struct pair_words {
    _Alignas(64) uint32_t of[BATCH_PAIRS];
    size_t index;
};

struct pass {
    const struct flow_chunk *prepared;
    struct batch *batch;
    size_t vectors;
    struct pair_words differing, hidden;
};

/* What the pairs show in one segment. */
struct evidence {
    union by_pair differs; /* 1 or 0 */
    union by_pair half_theta;
};

static struct pass begin_pass(const struct flow_chunk *prepared, struct batch *batch)
{
    return (struct pass){prepared, batch, (batch->count + LANES - 1) / LANES,
                         .differing.index = SIZE_MAX, .hidden.index = SIZE_MAX};
}

static void load_differing(struct pass *pass, size_t index)
{
    const struct chunk *chunk = pass->prepared->chunk;
    const word *carriers = (const word *)chunk->carriers, *missing = (const word *)chunk->missing;
    size_t stride = 2 * chunk_words(chunk);
    for (uint32_t i = 0; i < pass->batch->count; i++) {
        size_t a = pass->batch->pairs[i].a * stride + index;
        size_t b = pass->batch->pairs[i].b * stride + index;
        uint32_t unknown = missing ? missing[a] | missing[b] : 0;
        pass->differing.of[i] = (carriers[a] ^ carriers[b]) & ~unknown;
    }
    pass->differing.index = index;
}

static void load_hidden(struct pass *pass, size_t index)
{
    const word *hidden = (const word *)pass->prepared->probes.hidden + index;
    size_t stride = 2 * pass->prepared->probes.words;
    for (uint32_t i = 0; i < pass->batch->count; i++) {
        struct pair pair = pass->batch->pairs[i];
        pass->hidden.of[i] = hidden[pair.a * stride] | hidden[pair.b * stride];
    }
    pass->hidden.index = index;
}

/* Count only the parts of segment `k` in which both haplotypes were observed. */
static void expose_probes(struct pass *pass, uint32_t k, union by_pair *half_theta)
{
    size_t first = (size_t)k * PROBES;
    if (pass->hidden.index != first / WORD_BITS) load_hidden(pass, first / WORD_BITS);
    const float *shares = pass->prepared->probes.shares[k];
    for (size_t v = 0; v < pass->vectors; v++) {
        words seen = ~((const words *)pass->hidden.of)[v];
        floats share = splat(0);
        for (size_t i = 0; i < PROBES; i++)
            share = lanes_add_where(share, seen, 1U << (first + i) % WORD_BITS, shares[i]);
        half_theta->vector[v] *= share;
    }
}

INLINE void read_segment(struct pass *pass, uint32_t k, struct evidence *evidence)
{
    enum { VECTORS = BATCH_PAIRS / LANES };
    const struct step *step = &pass->prepared->steps.at[k];
    floats half_theta = splat(pass->prepared->segments[k].theta / 2);
    words differs[VECTORS] = {0}; /* two sites at one position are still one heterozygous base */
    for (uint32_t site = step->first_site; site < step[1].first_site; site++) {
        if (pass->differing.index != site / WORD_BITS) load_differing(pass, site / WORD_BITS);
        for (size_t v = 0; v < VECTORS; v++)
            differs[v] |= ((const words *)pass->differing.of)[v] >> site % WORD_BITS;
    }
    for (size_t v = 0; v < VECTORS; v++) {
        evidence->differs.vector[v] = __builtin_convertvector((ints)(differs[v] & 1), floats);
        evidence->half_theta.vector[v] = half_theta;
    }
    if (pass->prepared->probes.hidden) expose_probes(pass, k, &evidence->half_theta);
}

/* From the end of segment k - 1 to the end of segment k, with its sites. */
static void step_forward(struct pass *pass, uint32_t k, struct densities *now)
{
    const struct flow_chunk *prepared = pass->prepared;
    struct evidence evidence;
    read_segment(pass, k, &evidence);
    cross(prepared->tables, prepared->segments[k].skip, &evidence.half_theta, now, pass->vectors);
    observe(prepared->tables, &evidence.differs, now, pass->vectors);
}

/* From the end of segment k to the end of segment k - 1, without that one's sites. */
static void step_backward(struct pass *pass, uint32_t k, struct densities *now)
{
    const struct flow_chunk *prepared = pass->prepared;
    struct evidence evidence;
    read_segment(pass, k, &evidence);
    observe(prepared->tables, &evidence.differs, now, pass->vectors);
    cross(prepared->tables, prepared->segments[k].skip, &evidence.half_theta, now, pass->vectors);
}

static struct densities prior(void)
{
    struct densities prior;
    for (size_t i = 0; i < BATCH_PAIRS; i++) prior.shape.of[i] = prior.rate.of[i] = 1;
    return prior;
}

/* Write the row of segment `k`: the product of the two densities, divided by the prior. */
static void report(const struct pass *pass, uint32_t k, const struct densities *left,
                   const struct densities *right)
{
    enum { GRAINS = MEAN_PER_OCTAVE / MEAN_GRAIN, MOST_GRAINS = MEAN_CODES / MEAN_GRAIN - 1 };
    size_t row = pass->prepared->steps.at[k].row, count = pass->batch->count;
    if (row == NO_INDEX) return;
    uint16_t means[BATCH_PAIRS];
    uint8_t shapes[BATCH_PAIRS];
    float offset = pass->prepared->log_unit + MEAN_OFFSET;
    for (size_t v = 0; v < pass->vectors; v++) {
        floats log_shape = near_log2(left->shape.vector[v] + right->shape.vector[v] - 1);
        floats log_rate = near_log2(left->rate.vector[v] + right->rate.vector[v] - 1);
        floats mean = clamped((log_shape - log_rate + offset) * GRAINS + 0.5F, 1, MOST_GRAINS);
        floats shape =
            clamped((log_shape + SHAPE_OFFSET) * SHAPE_PER_OCTAVE + 0.5F, 0, SHAPE_CODES - 1);
        lanes_store_16(means + v * LANES, __builtin_convertvector(mean, ints) * MEAN_GRAIN);
        lanes_store_8(shapes + v * LANES, __builtin_convertvector(shape, ints));
    }
    memcpy(pass->batch->mean + row * count, means, count * sizeof *means);
    memcpy(pass->batch->shape + row * count, shapes, count);
}

static void forward(const struct flow_chunk *prepared, struct batch *batch)
{
    struct pass pass = begin_pass(prepared, batch);
    struct densities now = prior();
    size_t size = batch->count * sizeof(float);
    for (uint32_t block = 0, k = 0; block < flow_blocks(prepared); block++) {
        for (; k < prepared->steps.first_reported + block * FLOW_BLOCK; k++)
            step_forward(&pass, k, &now);
        uint8_t *checkpoint = batch->checkpoints.data + 2 * size * block;
        memcpy(checkpoint, &now.shape, size);
        memcpy(checkpoint + size, &now.rate, size);
    }
}

static void backward(const struct flow_chunk *prepared, struct batch *batch)
{
    struct pass pass = begin_pass(prepared, batch);
    struct densities right = prior(), left = prior(), replayed[FLOW_BLOCK];
    size_t size = batch->count * sizeof(float);
    uint32_t end = prepared->steps.end_reported;
    for (uint32_t k = prepared->steps.count; k-- > end;) step_backward(&pass, k, &right);
    for (uint32_t block = flow_blocks(prepared); block-- > 0;) {
        uint32_t start = prepared->steps.first_reported + block * FLOW_BLOCK;
        const uint8_t *checkpoint = batch->checkpoints.data + 2 * size * block;
        memcpy(&left.shape, checkpoint, size);
        memcpy(&left.rate, checkpoint + size, size);
        for (uint32_t k = start; k < end; k++) {
            step_forward(&pass, k, &left);
            replayed[k - start] = left;
        }
        for (; end > start; end--) {
            report(&pass, end - 1, &replayed[end - 1 - start], &right);
            step_backward(&pass, end - 1, &right);
        }
    }
}

static void densities(const struct flow_chunk *prepared, struct batch *batch)
{
    struct pass pass = begin_pass(prepared, batch);
    struct densities now = prior(), ignorant = prior();
    for (uint32_t k = 0; k < prepared->steps.end_reported; k++) {
        step_forward(&pass, k, &now);
        report(&pass, k, &now, &ignorant);
    }
}

const struct flow_kernels ISA_NAME(flow_kernels) = {forward, backward, densities};
