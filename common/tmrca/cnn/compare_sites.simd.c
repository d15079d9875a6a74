/* The site channels that compare each site's carriers with those of its neighbours.
 *
 * Two sites on one tree have nested or disjoint carriers; a fourth gamete means a recombination
 * between them. So a walk that fades at conflicts measures how far a site's branch reaches, and the
 * mutations that it passes measure that branch's length and the times below and above it. */
#include <stdlib.h>

#include "simd/lanes.h"
#include "tmrca/cnn/site_inputs.h"

enum { NEAR = LEAST_REACH, BLOCK = 256, MARGIN = MOST_REACH, WIDE = BLOCK + 2 * MARGIN + 16 };
#define NEGLIGIBLE 1e-6F /* a weight goes no lower, which keeps subnormal numbers away */
#define UNROLLED _Pragma("GCC unroll 16")
#define AT(array, index) (*(floats *)((array) + (index)))

/* A walk's weight falls by e over `scale` in rho, and at a conflict by its size in haplotypes
 * (`intact`) or as a share of the site's clade (`clade`). */
static const struct {
    float scale, intact, clade;
} RULES[WALKS] = {{100, 0.9F, 0}, {20, 0, 1.5F}, {1, 0, 0}, {8, 0, 0}};

/* A block of sites and those within reach of it: site i of the block is at MARGIN + i. Past the
 * run's ends are sites without carriers or gaps. */
struct block {
    float all;
    ptrdiff_t count, reach;
    float carriers[WIDE], polarised[WIDE];
    float per_carrier[WIDE], per_spread[WIDE];       /* 1 / carriers, 1 / (carriers · others) */
    float theta[WIDE], rho[WIDE], fade[WALKS][WIDE]; /* of the gap before */
    float both[MOST_REACH + 1][WIDE];                /* with the site `lag` later */
    uint32_t columns[][WIDE];                        /* word by word */
};

static void load_sites(struct block *block, const struct site_run *run, ptrdiff_t first)
{
    ptrdiff_t from = MARGIN - block->reach, to = MARGIN + block->count + block->reach + LANES;
    for (ptrdiff_t i = from, s = first - block->reach; i < MIN(to, WIDE); i++, s++) {
        bool inside = s >= 0 && s < (ptrdiff_t)run->count;
        struct site_record record = inside ? run->records[s] : (struct site_record){0};
        block->carriers[i] = record.carriers;
        block->polarised[i] = record.polarised;
        block->theta[i] = lesser(record.theta_gap, LONGEST_GAP);
        block->rho[i] = lesser(record.rho_gap, LONGEST_GAP);
        for (size_t w = 0; w < run->words; w++) {
            uint64_t bits = inside ? run->columns[(size_t)s * run->words + w] : 0;
            block->columns[2 * w][i] = (uint32_t)bits;
            block->columns[2 * w + 1][i] = (uint32_t)(bits >> 32);
        }
    }
    for (ptrdiff_t i = 0; i < WIDE; i += LANES) {
        floats carriers = AT(block->carriers, i);
        AT(block->per_carrier, i) = 1 / (carriers + NEGLIGIBLE);
        AT(block->per_spread, i) = 1 / (carriers * (block->all - carriers) + NEGLIGIBLE);
        for (size_t w = 0; w < WALKS; w++) {
            floats step = AT(block->rho, i) / RULES[w].scale;
            AT(block->fade[w], i) = 1 / (1 + step + step * step / 2);
        }
    }
}

static void count_shared(struct block *block, size_t word_count)
{
    for (ptrdiff_t lag = 1; lag <= block->reach; lag++)
        for (ptrdiff_t i = MARGIN - MAX(lag, NEAR); i < MARGIN + block->count; i += LANES) {
            ints count = {0};
            for (size_t w = 0; w < word_count; w++) {
                const uint32_t *column = block->columns[w] + i;
                count += lanes_count_bits(*(const words *)column & *(const words *)(column + lag));
            }
            AT(block->both[lag], i) = __builtin_convertvector(count, floats);
        }
}

/* The count of the rarest of two sites' four gametes. If both sites are polarised, the root is one
 * more that carries neither. */
INLINE floats rarest_gamete(const struct block *block, floats both, ptrdiff_t here, ptrdiff_t there)
{
    floats first = AT(block->carriers, here), second = AT(block->carriers, there);
    floats root = AT(block->polarised, here) * AT(block->polarised, there);
    return lanes_min(lanes_min(both, block->all - first - second + both + root),
                     lanes_min(first, second) - both);
}

INLINE floats only_if(ints condition, floats value)
{
    return (floats)(condition & (ints)value);
}

/* What the sites from `i` find at those `offset` away, before the factors of own_factors. */
INLINE void compare(const struct block *block, ptrdiff_t i, ptrdiff_t offset,
                    floats found[WALK_CHANNELS])
{
    floats both = AT(block->both[labs(offset)], i + MIN(offset, 0));
    floats here = AT(block->carriers, i), there = AT(block->carriers, i + offset);
    floats only_here = here - both, only_there = there - both;
    floats neither = block->all - here - only_there, excess = both * block->all - here * there;
    floats unlike = lanes_min(only_here + only_there, both + neither);
    found[WALK_IDENTICAL] = only_if(there > 0, 1 / lanes_fma(4 * unlike, unlike, splat(1)));
    found[WALK_CORRELATED] = excess * excess * AT(block->per_spread, i + offset);
    found[WALK_ANCESTRAL] =
        only_if((only_here == 0) & (only_there > 0), both * AT(block->per_carrier, i + offset));
    found[WALK_CONFLICT] = rarest_gamete(block, both, i, i + offset);
    found[WALK_AMONG_CARRIERS] = both * only_here;
    found[WALK_BETWEEN] = lanes_fma(both, neither, only_here * only_there);
    found[WALK_AMONG_OTHERS] = only_there * neither;
}

/* These turn counts of haplotypes, or of pairs of them, into shares. */
INLINE void own_factors(const struct block *block, ptrdiff_t i, floats factors[WALK_CHANNELS])
{
    floats here = AT(block->carriers, i), others = block->all - here;
    UNROLLED for (int c = 0; c < WALK_CHANNELS; c++) factors[c] = splat(1);
    factors[WALK_CORRELATED] = factors[WALK_BETWEEN] = AT(block->per_spread, i);
    factors[WALK_CONFLICT] = 1 / (lanes_min(here, others) + 1);
    factors[WALK_AMONG_CARRIERS] = 2 / (here * (here - 1) + NEGLIGIBLE);
    factors[WALK_AMONG_OTHERS] = 2 / (others * (others - 1) + NEGLIGIBLE);
}

INLINE void walk(const struct block *block, ptrdiff_t i, ptrdiff_t ahead, floats per_clade,
                 floats sums[WALKS][WALK_CHANNELS])
{
    floats weights[WALKS], found[WALK_CHANNELS];
    UNROLLED for (int w = 0; w < WALKS; w++) weights[w] = splat(1);
    for (ptrdiff_t offset = ahead; labs(offset) <= block->reach; offset += ahead) {
        ptrdiff_t gap = i + offset + (ahead < 0);
        int side = ahead < 0 ? WALK_THETA_LEFT : WALK_THETA_RIGHT;
        compare(block, i, offset, found);
        found[WALK_RHO] = AT(block->rho, gap);
        floats squared = found[WALK_CONFLICT] * found[WALK_CONFLICT];
        UNROLLED for (int w = 0; w < WALKS; w++)
        {
            floats weight = lanes_fma(weights[w], AT(block->fade[w], gap), splat(NEGLIGIBLE));
            sums[w][side] = lanes_fma(weight, AT(block->theta, gap), sums[w][side]);
            UNROLLED for (int c = WALK_RHO; c < WALK_CHANNELS; c++) sums[w][c] =
                lanes_fma(weight, found[c], sums[w][c]);
            if (RULES[w].intact > 0) weight *= 1 - RULES[w].intact * squared / (squared + 0.5F);
            if (RULES[w].clade > 0) weight *= 1 - RULES[w].clade * per_clade * found[WALK_CONFLICT];
            weights[w] = weight;
        }
    }
}

/* Distances are written as they are, and counts as rates along the walk: as times. */
static void write_walks(const struct block *block, struct channels to)
{
    for (ptrdiff_t i = 0; i < block->count; i += LANES) {
        floats sums[WALKS][WALK_CHANNELS] = {0}, factors[WALK_CHANNELS];
        own_factors(block, MARGIN + i, factors);
        walk(block, MARGIN + i, -1, factors[WALK_CONFLICT], sums);
        walk(block, MARGIN + i, 1, factors[WALK_CONFLICT], sums);
        UNROLLED for (size_t w = 0; w < WALKS; w++)
        {
            floats per_length = 2 / (sums[w][WALK_THETA_LEFT] + sums[w][WALK_THETA_RIGHT] + 0.5F);
            UNROLLED for (size_t c = 0; c < WALK_CHANNELS;
                          c++) AT(line_of(to, INPUT_WALKS + w * WALK_CHANNELS + c), i) =
                (sums[w][c] * factors[c] + 0.2F) * (c > WALK_RHO ? per_length : splat(1 / 1.5F));
        }
    }
    for (size_t c = INPUT_WALKS; c < INPUT_EDITION_2; c++) {
        float *line = line_of(to, c);
        for (ptrdiff_t i = 0, count = block->count; i < count; i++) line[i] = quarter_log2(line[i]);
    }
}

/* Share each conflict between near sites among the gaps that it spans. */
static void write_breaks(const struct block *block, struct channels to)
{
    float broken[BLOCK] = {0}, share[BLOCK] = {0}, strays[BLOCK] = {0}, conflicts[BLOCK] = {0};
    for (ptrdiff_t lag = 1; lag <= NEAR; lag++) {
        float sizes[NEAR + BLOCK + LANES], weight = 1 / (float)(lag * lag);
        for (ptrdiff_t i = 0, at = MARGIN - NEAR;
             i < NEAR + block->count + LANES - 1 && i < NEAR + BLOCK; i += LANES)
            AT(sizes, i) = rarest_gamete(block, AT(block->both[lag], at + i), at + i, at + i + lag);
        for (ptrdiff_t i = 0; i < block->count; i += LANES) {
            floats capped = {0}, whole = {0}, own = AT(sizes, NEAR + i);
            for (ptrdiff_t back = 1; back <= lag; back++) {
                capped += lanes_min(AT(sizes, NEAR + i - back), splat(2));
                whole += AT(sizes, NEAR + i - back);
            }
            AT(broken, i) += weight * capped;
            AT(share, i) += weight / block->all * whole;
            if (lag > NEAR / 3) continue;
            AT(strays, i) += only_if(own == 1, splat(1));
            AT(conflicts, i) += only_if(own > 1, splat(1));
        }
    }
    size_t count = (size_t)block->count;
    for (size_t i = 0; i < count; i++)
        line_of(to, INPUT_BROKEN)[i] = quarter_log2(1 + 20 * broken[i]);
    for (size_t i = 0; i < count; i++)
        line_of(to, INPUT_BROKEN_SHARE)[i] = quarter_log2(1 + 500 * share[i]);
    memcpy(line_of(to, INPUT_REGION_STRAYS), strays, count * sizeof *strays);
    memcpy(line_of(to, INPUT_REGION_CONFLICTS), conflicts, count * sizeof *conflicts);
}

void ISA_NAME(compare_sites)(const struct site_run *run)
{
    size_t size = sizeof(struct block) + 2 * run->words * sizeof(uint32_t[WIDE]);
    struct block *block = memset(xaligned(1, size), 0, size);
    block->all = (float)run->haplotypes;
    block->reach = (ptrdiff_t)run->set->reach;
    for (size_t first = 0; first < run->count; first += BLOCK) {
        struct channels to = {run->inputs.data + first, run->inputs.pitch};
        block->count = (ptrdiff_t)MIN(BLOCK, run->count - first);
        load_sites(block, run, (ptrdiff_t)first);
        count_shared(block, (run->haplotypes + 31) / 32);
        write_walks(block, to);
        write_breaks(block, to);
    }
    free(block);
}
