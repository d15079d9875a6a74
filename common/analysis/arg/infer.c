#include "analysis/arg/infer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/arg/pooling.h"
#include "analysis/arg/sweep.h"
#include "base/random.h"

static uint64_t digest_of(const struct header *header, const struct chunk *chunk)
{
    uint64_t digest = 0;
    for (uint32_t s = 0; s < chunk->site_count; s++)
        digest = random_mix(digest + (uint64_t)chunk->sites[s].position) + chunk->sites[s].count;
    for (uint32_t h = 0; h < header_haplotypes(header); h++)
        digest = random_mix(digest + 1) + chunk->present[h];
    return digest;
}

static void add_join(struct piece *piece, const struct linkage *linkage, uint32_t node)
{
    const uint32_t *children = linkage->nodes[node].children;
    struct piece_join join = {node, .children = {children[0], children[1]}};
    memcpy(join.link, linkage->clusters[node].outputs, sizeof join.link);
    PUSH(piece->joins, piece->join_count, piece->join_capacity, join);
}

/* The nodes that the last block left alone, children first. */
static void add_inherited(struct piece *piece, const struct linkage *linkage)
{
    bool *rebuilt = NEW(bool, 2 * (size_t)linkage->leaves);
    uint32_t *downward = NEW(uint32_t, 2 * (size_t)linkage->leaves), count = 0;
    for (uint32_t j = 0; j < linkage->joined_count; j++) rebuilt[linkage->joined[j]] = true;
    downward[count++] = linkage->root;
    for (uint32_t i = 0; i < count; i++)
        for (int k = 0; downward[i] >= linkage->leaves && k < 2; k++)
            downward[count++] = linkage->nodes[downward[i]].children[k];
    while (count--)
        if (downward[count] >= linkage->leaves && !rebuilt[downward[count]])
            add_join(piece, linkage, downward[count]);
    piece->inherited = (uint32_t)piece->join_count;
    FREE_ALL(rebuilt, downward);
}

static float weight_of(const struct panel *panel, const struct block *block)
{
    uint32_t next = MIN(block->end_site, MAX(panel->sites, 1) - 1);
    double theta = panel->places[next].theta - panel->places[block->first_site].theta;
    return (float)fmin(fmax(theta, 0) + 0.01, 1e6);
}

static void add_trees(struct piece *piece, const struct panel *panel, const struct blocks *blocks,
                      uint32_t first, struct pooling *pooling)
{
    struct sweep sweep;
    sweep_init(&sweep, panel, blocks);
    const struct linkage *linkage = &sweep.linkage;
    while (sweep.next_block < first) sweep_advance(&sweep);
    for (uint32_t b = 0; b < piece->block_count; b++) {
        size_t before = piece->join_count;
        sweep_advance(&sweep);
        if (!b) add_inherited(piece, linkage);
        for (uint32_t j = 0; j < linkage->joined_count; j++)
            add_join(piece, linkage, linkage->joined[j]);
        pooling_means(pooling, linkage, b,
                      piece->joins + piece->join_count - linkage->joined_count);
        piece->blocks[b].join_count = (uint32_t)(piece->join_count - before);
    }
    sweep_free(&sweep);
}

int piece_infer(struct piece *piece, struct merge *merge)
{
    const struct chunk *chunk = &merge->chunk;
    struct panel panel;
    struct blocks blocks;
    struct pooling pooling;
    panel_init(&panel, merge->header, chunk);
    blocks_cut(&blocks, &panel, chunk);
    uint32_t first = 0, end = 0;
    while (first + 1 < blocks.count && blocks.at[first].where.end <= chunk->core.start) first++;
    for (end = first + 1; end < blocks.count && blocks.at[end].where.start < chunk->core.end;)
        end++;
    int result = pooling_read(&pooling, merge, blocks.at + first, end - first);

    *piece = (struct piece){digest_of(merge->header, chunk), .leaves = panel.leaves};
    for (uint32_t b = first; b < end; b++)
        PUSH(piece->blocks, piece->block_count, piece->block_capacity,
             (struct piece_block){blocks.at[b].where, pooling.remoteness[b - first],
                                  weight_of(&panel, &blocks.at[b]), 0});
    if (result == 0 && panel.leaves > 1) add_trees(piece, &panel, &blocks, first, &pooling);
    pooling_free(&pooling);
    blocks_free(&blocks);
    arg_panel_free(&panel);
    return result;
}
