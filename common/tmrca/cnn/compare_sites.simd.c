/* The site channels that compare each site's carriers with those of its neighbours.
 *
 * Two sites on one tree have nested or disjoint carriers; a fourth gamete means a recombination
 * between them. So a walk that fades at conflicts measures how far a site's branch reaches, and the
 * mutations that it passes measure that branch's length and the times below and above it. */
#include <stdlib.h>

#include "tmrca/cnn/channels.h"

enum { REACH = 96, NEAR = 12, BLOCK = 128, WIDE = BLOCK + 2 * REACH };
#define LONGEST_GAP 1e3F
#define NEGLIGIBLE 1e-6F /* a weight goes no lower, which keeps subnormal numbers away */

/* A walk's weight falls by e over `scale` in rho, and at a conflict by its size in haplotypes
 * (`intact`) or as a share of the site's clade (`clade`). */
static const struct {
    float scale, intact, clade;
} RULES[WALKS] = {{100, 0.9F, 0}, {20, 0, 1.5F}, {1, 0, 0}, {8, 0, 0}};

/* A block of sites and those within reach of it: site i of the block is at REACH + i. Past the
 * chunk's ends are sites without carriers or gaps. */
struct block {
    float all;
    float carriers[WIDE], polarised[WIDE];
    float theta[WIDE + 1], rho[WIDE + 1], fade[WALKS][WIDE + 1]; /* of the gap before */
    float both[REACH + 1][WIDE];                                 /* with the site `lag` later */
    float weights[WALKS][BLOCK], sums[WALKS][WALK_CHANNELS][BLOCK];
};

static void load_block(struct block *block, const struct panel *panel, size_t first)
{
    memset(block, 0, sizeof *block);
    block->all = (float)panel->haplotypes;
    for (size_t i = REACH - MIN(first, REACH); i < WIDE && first + i - REACH < panel->sites; i++) {
        size_t s = first + i - REACH, before = s - (s > 0);
        block->carriers[i] = panel->carriers[s];
        block->polarised[i] = panel->polarised[s];
        block->theta[i] =
            lesser((float)(panel->mutation[s] - panel->mutation[before]), LONGEST_GAP);
        block->rho[i] =
            lesser((float)(panel->crossover[s] - panel->crossover[before]), LONGEST_GAP);
        for (size_t w = 0; w < WALKS; w++) {
            float step = block->rho[i] / RULES[w].scale;
            block->fade[w][i] = 1 / (1 + step + step * step / 2);
        }
        size_t least = i < REACH - NEAR ? REACH - i : 1;
        for (size_t lag = least; i < REACH + BLOCK && lag <= REACH && s + lag < panel->sites; lag++)
            block->both[lag][i] = (float)shared_carriers(panel, s, s + lag);
    }
}

/* What each site of the block finds at the site `offset` away. */
static void compare(const struct block *block, ptrdiff_t offset,
                    float found[restrict WALK_CHANNELS][BLOCK], float *restrict strays)
{
    const float *shared = block->both[labs(offset)] + REACH + MIN(offset, 0);
    const float *own = block->carriers + REACH, *polarised = block->polarised + REACH;
    float all = block->all;
    for (ptrdiff_t i = 0; i < BLOCK; i++) {
        float both = shared[i], here = own[i], there = own[i + offset], others = all - here;
        float only_here = here - both, only_there = there - both, neither = others - only_there;
        float rarest = rarest_gamete(both, here, there, all, polarised[i] * polarised[i + offset]);
        float excess = both * all - here * there, apart = only_here + only_there;
        float spread = here * others * there * (all - there) + NEGLIGIBLE;
        float unlike = lesser(apart, both + neither);
        strays[i] = rarest;
        found[WALK_IDENTICAL][i] = (float)(there > 0) / (1 + 4 * unlike * unlike);
        found[WALK_CORRELATED][i] = excess * excess / spread;
        found[WALK_ANCESTRAL][i] =
            (float)((only_here == 0) & (only_there > 0)) * both / (there + NEGLIGIBLE);
        found[WALK_CONFLICT][i] = rarest / (lesser(here, others) + 1);
        found[WALK_AMONG_CARRIERS][i] = 2 * both * only_here / (here * (here - 1) + NEGLIGIBLE);
        found[WALK_BETWEEN][i] =
            (both * neither + only_here * only_there) / (here * others + NEGLIGIBLE);
        found[WALK_AMONG_OTHERS][i] =
            2 * only_there * neither / (others * (others - 1) + NEGLIGIBLE);
    }
}

static void take_step(struct block *block, ptrdiff_t offset)
{
    float found[WALK_CHANNELS][BLOCK], strays[BLOCK];
    ptrdiff_t gap = REACH + offset + (offset < 0);
    size_t side = offset < 0 ? WALK_THETA_LEFT : WALK_THETA_RIGHT;
    compare(block, offset, found, strays);
    for (size_t w = 0; w < WALKS; w++) {
        float weights[BLOCK];
        for (ptrdiff_t i = 0; i < BLOCK; i++) {
            float weight = block->weights[w][i] * block->fade[w][gap + i] + NEGLIGIBLE;
            float stray = strays[i] * strays[i];
            block->weights[w][i] = weight * (1 - RULES[w].intact * stray / (stray + 0.5F)) *
                                   (1 - RULES[w].clade * found[WALK_CONFLICT][i]);
            weights[i] = weight;
        }
        for (ptrdiff_t i = 0; i < BLOCK; i++) {
            block->sums[w][side][i] += weights[i] * block->theta[gap + i];
            block->sums[w][WALK_RHO][i] += weights[i] * block->rho[gap + i];
        }
        for (size_t c = WALK_IDENTICAL; c < WALK_CHANNELS; c++)
            for (size_t i = 0; i < BLOCK; i++) block->sums[w][c][i] += weights[i] * found[c][i];
    }
}

/* Distances are written as they are, and counts as rates along the walk: as times. */
static void write_walk(const struct block *block, size_t w, size_t count, struct sheet to)
{
    for (size_t c = 0; c < WALK_CHANNELS; c++) {
        float *restrict line = line_of(to, SITE_WALKS + w * WALK_CHANNELS + c);
        const float *left = block->sums[w][WALK_THETA_LEFT], *sums = block->sums[w][c];
        const float *right = block->sums[w][WALK_THETA_RIGHT];
        float rate = (float)(c > WALK_RHO);
        for (size_t i = 0; i < count; i++)
            line[i] = squeeze((sums[i] + 0.2F) / (rate * (left[i] + right[i] - 2.5F) / 2 + 1.5F));
    }
}

/* Share each conflict between near sites among the gaps that it spans. */
static void write_breaks(const struct block *block, size_t count, struct sheet to)
{
    float broken[BLOCK] = {0}, share[BLOCK] = {0}, strays[BLOCK] = {0}, conflicts[BLOCK] = {0};
    for (size_t lag = 1; lag <= NEAR; lag++) {
        float sizes[NEAR + BLOCK], shares[NEAR + BLOCK], weight = 1 / (float)(lag * lag);
        for (size_t i = 0, at = REACH - NEAR; i < NEAR + BLOCK; i++, at++) {
            float root = block->polarised[at] * block->polarised[at + lag];
            sizes[i] = rarest_gamete(block->both[lag][at], block->carriers[at],
                                     block->carriers[at + lag], block->all, root);
            shares[i] = weight * sizes[i] / block->all;
        }
        for (size_t back = 1; back <= lag; back++)
            for (size_t i = 0; i < BLOCK; i++) {
                broken[i] += weight * lesser(sizes[NEAR + i - back], 2);
                share[i] += shares[NEAR + i - back];
            }
        for (size_t i = 0; lag <= NEAR / 3 && i < BLOCK; i++) {
            strays[i] += (float)(sizes[NEAR + i] == 1);
            conflicts[i] += (float)(sizes[NEAR + i] > 1);
        }
    }
    for (size_t i = 0; i < count; i++) {
        line_of(to, SITE_BROKEN)[i] = squeeze(1 + 20 * broken[i]);
        line_of(to, SITE_BROKEN_SHARE)[i] = squeeze(1 + 500 * share[i]);
        line_of(to, SITE_REGION_STRAYS)[i] = strays[i];
        line_of(to, SITE_REGION_CONFLICTS)[i] = conflicts[i];
    }
}

void ISA_NAME(compare_sites)(struct panel *panel)
{
    struct block *block = xaligned(1, sizeof *block);
    for (size_t first = 0; first < panel->sites; first += BLOCK) {
        struct sheet to = {panel->site_inputs.data + first, panel->site_inputs.pitch};
        size_t count = MIN(BLOCK, panel->sites - first);
        load_block(block, panel, first);
        for (ptrdiff_t direction = -1; direction <= 1; direction += 2) {
            for (size_t w = 0; w < WALKS; w++)
                for (size_t i = 0; i < BLOCK; i++) block->weights[w][i] = 1;
            for (ptrdiff_t lag = 1; lag <= REACH; lag++) take_step(block, direction * lag);
        }
        for (size_t w = 0; w < WALKS; w++) write_walk(block, w, count, to);
        write_breaks(block, count, to);
    }
    free(block);
}
