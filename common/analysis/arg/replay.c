#include "analysis/arg/replay.h"

#include <stdlib.h>
#include <string.h>

enum { SETTLED, OPEN, LOOSE };

void replay_init(struct replay *replay, const struct piece *piece)
{
    size_t nodes = 2 * (size_t)piece->leaves + 1;
    *replay = (struct replay){.piece = piece,
                              .parents = NEW(uint32_t, nodes),
                              .children = xcalloc(nodes, sizeof *replay->children),
                              .states = NEW(uint8_t, nodes)};
    memset(replay->parents, 0xFF, nodes * sizeof *replay->parents);
    memset(replay->children, 0xFF, nodes * sizeof *replay->children);
    memset(replay->states, LOOSE, piece->leaves);
}

void replay_free(struct replay *replay)
{
    FREE_ALL(replay->parents, replay->children, replay->states);
    *replay = (struct replay){0};
}

/* Take apart the nodes that the block lists, which must include the parent of each. */
static bool open_nodes(struct replay *replay, size_t count)
{
    uint32_t leaves = replay->piece->leaves;
    for (size_t j = 0; j < count; j++) {
        uint32_t node = replay->joins[j].node;
        if (node < leaves || node - leaves + 1 >= leaves || replay->states[node] == OPEN)
            return false;
        replay->states[node] = OPEN;
    }
    for (size_t j = 0; replay->blocks_done && j < count; j++) {
        uint32_t node = replay->joins[j].node;
        if (node != replay->root && replay->states[replay->parents[node]] != OPEN) return false;
        for (int k = 0; k < 2; k++)
            if (replay->states[replay->children[node][k]] != OPEN)
                replay->states[replay->children[node][k]] = LOOSE;
    }
    return true;
}

/* There is one more loose subtree than there are joins, so joining loose ones leaves one tree. */
static bool join_nodes(struct replay *replay, size_t count)
{
    for (const struct piece_join *join = replay->joins; join < replay->joins + count; join++) {
        for (int k = 0; k < 2; k++) {
            uint32_t child = replay->children[join->node][k] = join->children[k];
            if (child >= 2 * replay->piece->leaves || replay->states[child] != LOOSE) return false;
            replay->states[child] = SETTLED;
            replay->parents[child] = join->node;
        }
        replay->states[replay->root = join->node] = LOOSE;
    }
    replay->states[replay->root] = SETTLED;
    replay->parents[replay->root] = NO_INDEX;
    return true;
}

bool replay_next(struct replay *replay)
{
    const struct piece *piece = replay->piece;
    if (replay->blocks_done == piece->block_count) return false;
    replay->block = &piece->blocks[replay->blocks_done];
    size_t count = replay->block->join_count;
    if (count) {
        replay->joins = piece->joins + replay->joins_done;
        if (!open_nodes(replay, count) || !join_nodes(replay, count)) return false;
    }
    replay->joins_done += count;
    replay->blocks_done++;
    return true;
}

bool piece_has_trees(const struct piece *piece)
{
    struct replay replay;
    replay_init(&replay, piece);
    while (replay_next(&replay)) continue;
    bool whole = replay.blocks_done == piece->block_count;
    replay_free(&replay);
    return whole;
}
