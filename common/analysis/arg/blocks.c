#include "analysis/arg/blocks.h"

#include <stdlib.h>
#include <string.h>

/* In θ + ρ. A block takes its TMRCAs at one point, so it is about as long as a step of the filter.
 */
static const double MOST_LENGTH = 1.4;

enum relation { NESTED, SAME, CONFLICTING };

static enum relation relation_to_block(const struct panel *panel, uint32_t site,
                                       const uint32_t *clades, size_t count)
{
    for (size_t c = 0; c < count; c++) {
        const uint64_t *a = panel_column(panel, site), *b = panel_column(panel, clades[c]);
        uint64_t both = 0, only_a = 0, only_b = 0;
        for (size_t w = 0; w < panel->column_words; w++) {
            both |= a[w] & b[w];
            only_a |= a[w] & ~b[w];
            only_b |= b[w] & ~a[w];
        }
        if (both && only_a && only_b) return CONFLICTING;
        if (!only_a && !only_b) return SAME;
    }
    return NESTED;
}

static void insert_clade(const struct panel *panel, uint32_t site, uint32_t *clades, size_t count)
{
    for (; count && panel->counts[clades[count - 1]] < panel->counts[site]; count--)
        clades[count] = clades[count - 1];
    clades[count] = site;
}

static bool is_clade(const struct panel *panel, uint32_t site)
{
    return panel->counts[site] > 1 && panel->counts[site] < panel->leaves;
}

/* Add sites to the block until one conflicts or it is long. A position is never split, so a
 * conflict between its own alleles costs a mutation. Returns the number of clades. */
static uint32_t grow_block(struct block *block, uint32_t *clades, const struct panel *panel,
                           const struct site *sites)
{
    const struct place *start = &panel->places[block->first_site];
    uint32_t count = 0, s = block->first_site;
    for (; s < panel->sites; s++) {
        bool may_end = s > block->first_site && sites[s].position > sites[s - 1].position;
        double length = panel->places[s].theta - start->theta + panel->places[s].rho - start->rho;
        if (may_end && (length > MOST_LENGTH || count == MOST_CLADES)) break;
        if (!is_clade(panel, s)) continue;
        enum relation relation = relation_to_block(panel, s, clades, count);
        if (may_end && relation == CONFLICTING) break;
        if (relation == NESTED && count < MOST_CLADES) insert_clade(panel, s, clades, count++);
    }
    block->end_site = s;
    return count;
}

void blocks_cut(struct blocks *blocks, const struct panel *panel, const struct chunk *chunk)
{
    *blocks = (struct blocks){.at = NEW(struct block, panel->sites + 2),
                              .clades = NEW(uint32_t, panel->sites)};
    for (struct block *block = blocks->at;; block++) {
        uint32_t count =
            grow_block(block, blocks->clades + block->first_clade, panel, chunk->sites);
        uint32_t end = block->end_site;
        block->where.end =
            end == panel->sites
                ? MOST_POSITION
                : (chunk->sites[end - 1].position + chunk->sites[end].position) / 2 + 1;
        block[1] = (struct block){end, end, block->first_clade + count, {block->where.end, 0}};
        blocks->count++;
        if (end == panel->sites) return;
    }
}

void blocks_free(struct blocks *blocks)
{
    FREE_ALL(blocks->at, blocks->clades);
    *blocks = (struct blocks){0};
}

void nesting_find(struct nesting *nesting, const struct panel *panel, const struct blocks *blocks,
                  uint32_t block)
{
    const uint32_t *clades = blocks->clades + blocks->at[block].first_clade;
    uint8_t *of_leaf = memset(nesting->of_leaf, 0, panel->leaves);
    nesting->count = 1 + blocks->at[block + 1].first_clade - blocks->at[block].first_clade;
    nesting->sizes[0] = panel->leaves;
    for (uint32_t c = 1; c < nesting->count; c++) {
        const uint64_t *carriers = panel_column(panel, clades[c - 1]);
        nesting->sizes[c] = panel->counts[clades[c - 1]];
        nesting->parents[c] = of_leaf[bits_first(carriers, panel->column_words)];
        for (size_t w = 0; w < panel->column_words; w++)
            EACH_BIT(leaf, carriers[w], w) of_leaf[leaf] = (uint8_t)c;
    }
}

void nesting_sort(const struct nesting *nesting, const uint32_t *from, uint32_t *to)
{
    uint32_t next[MOST_CLADES + 1] = {0}, leaves = nesting->sizes[0];
    for (uint32_t c = 1; c < nesting->count; c++) {
        next[c] = next[nesting->parents[c]];
        next[nesting->parents[c]] += nesting->sizes[c];
    }
    const uint8_t *of_leaf = nesting->of_leaf;
    for (uint32_t i = 0; i < leaves; i++) to[next[of_leaf[from[i]]]++] = from[i];
}
