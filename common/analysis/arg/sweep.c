#include "analysis/arg/sweep.h"

#include <stdlib.h>
#include <string.h>

/* The orders by matches to the right are found from right to left and used from left to right. They
 * are kept for one block in RUN, and found again for the others. */
enum { RUN = 64 };

static uint32_t *order_in(const struct sweep *sweep, uint32_t *orders, uint32_t index)
{
    return orders + (size_t)index * sweep->panel->leaves;
}

/* Fill in the right orders of the blocks of a run, from its checkpoint. */
static void replay_run(struct sweep *sweep, uint32_t run)
{
    uint32_t first = run * RUN, count = MIN(RUN, sweep->blocks->count - first);
    memcpy(order_in(sweep, sweep->right_orders, count), order_in(sweep, sweep->checkpoints, run),
           sweep->panel->leaves * sizeof *sweep->checkpoints);
    for (uint32_t i = count; i--;) {
        nesting_find(&sweep->nesting, sweep->panel, sweep->blocks, first + i);
        nesting_sort(&sweep->nesting, order_in(sweep, sweep->right_orders, i + 1),
                     order_in(sweep, sweep->right_orders, i));
    }
}

void sweep_init(struct sweep *sweep, const struct panel *panel, const struct blocks *blocks)
{
    size_t leaves = panel->leaves;
    uint32_t runs = (blocks->count + RUN - 1) / RUN;
    *sweep = (struct sweep){.panel = panel,
                            .blocks = blocks,
                            .nesting.of_leaf = NEW(uint8_t, leaves),
                            .left_order = NEW(uint32_t, leaves),
                            .spare_order = NEW(uint32_t, leaves),
                            .right_ranks = NEW(uint32_t, leaves),
                            .checkpoints = NEW(uint32_t, runs * leaves),
                            .right_orders = NEW(uint32_t, (MIN(RUN, blocks->count) + 1) * leaves),
                            .reviews = NEW(double, 2 * leaves),
                            .marks = NEW(uint32_t, 2 * leaves),
                            .suspects = NEW(uint32_t, leaves),
                            .tops = NEW(uint32_t, leaves)};
    linkage_init(&sweep->linkage, panel->leaves);
    for (uint32_t leaf = 0; leaf < leaves; leaf++)
        sweep->left_order[leaf] = order_in(sweep, sweep->checkpoints, runs - 1)[leaf] = leaf;
    for (uint32_t run = runs - 1; run; run--) {
        replay_run(sweep, run);
        memcpy(order_in(sweep, sweep->checkpoints, run - 1), sweep->right_orders,
               leaves * sizeof *sweep->checkpoints);
    }
}

void sweep_free(struct sweep *sweep)
{
    linkage_free(&sweep->linkage);
    FREE_ALL(sweep->nesting.of_leaf, sweep->left_order, sweep->spare_order, sweep->right_ranks,
             sweep->checkpoints, sweep->right_orders, sweep->reviews, sweep->marks, sweep->suspects,
             sweep->tops);
    *sweep = (struct sweep){0};
}

static void suspect(struct sweep *sweep, uint32_t node)
{
    if (sweep->linkage.nodes[node].suspect) return;
    sweep->linkage.nodes[node].suspect = true;
    sweep->suspects[sweep->suspect_count++] = node;
    linkage_open(&sweep->linkage, node);
}

/* Unless the site's carriers are one subtree, free each of the subtrees that they fill. A node is
 * marked once if one of its children is full, and twice if both are. */
static void open_conflicts(struct sweep *sweep, uint32_t site)
{
    const struct linked_node *nodes = sweep->linkage.nodes;
    const uint64_t *carriers = panel_column(sweep->panel, site);
    uint32_t once = ++sweep->mark, twice = ++sweep->mark, *marks = sweep->marks, count = 0;
    uint32_t pieces = sweep->panel->counts[site];
    for (size_t w = 0; w < sweep->panel->column_words; w++) EACH_BIT(leaf, carriers[w], w)
        {
            uint32_t node = nodes[leaf].parent;
            for (; marks[node] == once; node = nodes[node].parent, pieces--) marks[node] = twice;
            marks[sweep->tops[count++] = node] = once;
        }
    for (uint32_t i = 0; pieces > 1 && i < count; i++)
        if (marks[sweep->tops[i]] == once) suspect(sweep, sweep->tops[i]);
}

/* Open the tree down to where `node` could join `leaf`. */
static void open_towards(struct sweep *sweep, uint32_t node, uint32_t leaf)
{
    struct linkage *linkage = &sweep->linkage;
    float lowest = linkage->clusters[node].outputs[LINK_LOG_TIME];
    while (!linkage->nodes[leaf].open && linkage->clusters[leaf].outputs[LINK_LOG_TIME] < lowest &&
           linkage->nodes[leaf].parent != NO_INDEX)
        leaf = linkage->nodes[leaf].parent;
    linkage_open(linkage, leaf);
}

/* A subtree that may move will do so towards the leaves that match it furthest to the right. */
static void open_destinations(struct sweep *sweep, uint32_t node, const uint32_t *right_order)
{
    const struct linkage *linkage = &sweep->linkage;
    const struct cluster *cluster = &linkage->clusters[node];
    if (linkage->nodes[node].open) return;
    uint32_t mark = ++sweep->mark, leaf = linkage->nodes[node].first_leaf;
    for (uint32_t i = 0; i < cluster->size; i++, leaf = linkage->next_leaf[leaf])
        sweep->marks[leaf] = mark;
    for (int step = -1; step <= 1; step += 2) {
        uint32_t rank = sweep->right_ranks[cluster->leaf];
        while (rank < linkage->leaves && sweep->marks[right_order[rank]] == mark)
            rank += (uint32_t)step;
        if (rank < linkage->leaves) open_towards(sweep, node, right_order[rank]);
    }
}

static void open_doubts(struct sweep *sweep, double here, const uint32_t *right_order)
{
    const struct block *block = &sweep->blocks->at[sweep->next_block];
    uint32_t leaves = sweep->panel->leaves;
    sweep->suspect_count = 0;
    for (uint32_t c = block->first_clade; c < block[1].first_clade; c++)
        open_conflicts(sweep, sweep->blocks->clades[c]);
    for (uint32_t node = leaves; node < 2 * leaves - 1; node++)
        if (sweep->reviews[node] <= here) suspect(sweep, node);
    for (uint32_t rank = 0; rank < leaves; rank++) sweep->right_ranks[right_order[rank]] = rank;
    for (uint32_t i = 0; i < sweep->suspect_count; i++)
        for (int k = 0; k < 2; k++)
            open_destinations(sweep, sweep->linkage.nodes[sweep->suspects[i]].children[k],
                              right_order);
    /* The nodes that join most pairs are dated in every block. */
    for (uint32_t i = 0; i < sweep->linkage.joined_count; i++)
        if (sweep->linkage.clusters[sweep->linkage.joined[i]].size > leaves / 4)
            linkage_open(&sweep->linkage, sweep->linkage.joined[i]);
}

static struct focus focus_on(const struct panel *panel, const struct block *block)
{
    const struct place *first = &panel->places[block->first_site];
    const struct place *last = &panel->places[MAX(block->end_site, 1) - 1];
    struct place middle = {(first->theta + last->theta) / 2, (first->rho + last->rho) / 2};
    return (struct focus){panel, block_middle(block), middle};
}

/* A match runs on past the recombination that ends it, so a node is looked at again before that.
 * The smallest clades can be told best, and are looked at soonest. */
static double until_review(const struct cluster *cluster)
{
    return (cluster->size <= 3 ? 0.6 : 0.8) * cluster->ahead;
}

void sweep_advance(struct sweep *sweep)
{
    uint32_t block = sweep->next_block;
    if (block % RUN == 0) replay_run(sweep, block / RUN);
    const uint32_t *orders[] = {sweep->left_order,
                                order_in(sweep, sweep->right_orders, block % RUN + 1)};
    struct focus focus = focus_on(sweep->panel, &sweep->blocks->at[block]);
    double here = place_distance(focus.place);
    if (block) open_doubts(sweep, here, orders[RIGHT]);
    nesting_find(&sweep->nesting, sweep->panel, sweep->blocks, block);
    struct linkage *linkage = &sweep->linkage;
    linkage_rebuild(linkage, &focus, &sweep->nesting, orders);
    for (uint32_t i = 0; i < linkage->joined_count; i++)
        sweep->reviews[linkage->joined[i]] =
            here + until_review(&linkage->clusters[linkage->joined[i]]);

    uint32_t *sorted = sweep->spare_order;
    nesting_sort(&sweep->nesting, sweep->left_order, sorted);
    sweep->spare_order = sweep->left_order;
    sweep->left_order = sorted;
    sweep->next_block++;
}
