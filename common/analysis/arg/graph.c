/* A node gets its time when it is made, and is kept until its run ends or a child comes that is too
 * old for it. A new node fits in between those that are kept, if that is near enough to its time.
 */
#include "analysis/arg/graph.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/arg/ordering.h"
#include "analysis/arg/runs.h"

/* Factors of time: between a new node and its neighbours, and from its run's time at most. */
static const double GAP = 1.01, LEEWAY = 1.5;

/* Arrays are by the piece's node. */
struct builder {
    struct graph *graph;
    const struct piece *piece;
    const struct join_run *runs;
    uint32_t *current;        /* the graph's node */
    struct graph_edge *above; /* the edge under way, if it has a parent */
    double *ceilings; /* the time under which it must be, for its ancestors to keep theirs */
};

static uint32_t add_node(struct graph *graph, double time)
{
    return (uint32_t)PUSH(graph->times, graph->node_count, graph->node_capacity, time);
}

/* From `position` on, the piece's `node` is below `parent`, which is the graph's or NO_INDEX. */
static void set_parent(struct builder *builder, uint32_t node, uint32_t parent, int64_t position)
{
    struct graph_edge *edge = &builder->above[node];
    struct graph *graph = builder->graph;
    if (edge->parent == parent && edge->child == builder->current[node]) return;
    edge->where.end = position;
    if (edge->parent != NO_INDEX)
        PUSH(graph->edges, graph->edge_count, graph->edge_capacity, *edge);
    *edge = (struct graph_edge){{position, position}, parent, builder->current[node]};
}

static double time_of(const struct builder *builder, uint32_t node)
{
    return builder->graph->times[builder->current[node]];
}

static void set_ceilings(struct builder *builder, size_t first, size_t end)
{
    const struct piece_join *joins = builder->piece->joins;
    builder->ceilings[joins[end - 1].node] = INFINITY;
    for (size_t j = end; j-- > first;) {
        const struct join_run *run = &builder->runs[j];
        double time = run->starts ? run->time : time_of(builder, joins[j].node);
        double ceiling = MIN(time, builder->ceilings[joins[j].node] / GAP);
        builder->ceilings[joins[j].children[0]] = builder->ceilings[joins[j].children[1]] = ceiling;
    }
}

/* Always above `below`, and under `ceiling` if that is not too far from what is wanted. */
static double time_between(double wanted, double below, double ceiling)
{
    const double least_room = 1.002;
    double time = MAX(MIN(wanted, ceiling / GAP), wanted / LEEWAY);
    if (time >= below * GAP) return time;
    return below * GAP >= ceiling && below * least_room < ceiling ? sqrt(below * ceiling)
                                                                  : below * GAP;
}

/* A node that a child once forced far above its time is not kept, or it would force others. */
static uint32_t add_join(struct builder *builder, size_t j, int64_t position)
{
    const struct piece_join *join = &builder->piece->joins[j];
    const struct join_run *run = &builder->runs[j];
    uint32_t *node = &builder->current[join->node];
    double below = MAX(time_of(builder, join->children[0]), time_of(builder, join->children[1]));
    double time = time_between(run->time, below, builder->ceilings[join->node]);
    double old = run->starts ? 0 : time_of(builder, join->node);
    if (old <= below || old > LEEWAY * MAX(time, run->time)) *node = add_node(builder->graph, time);
    for (int k = 0; k < 2; k++) set_parent(builder, join->children[k], *node, position);
    return *node;
}

static void add_blocks(struct builder *builder)
{
    const struct piece *piece = builder->piece;
    size_t j = 0;
    for (const struct piece_block *block = piece->blocks;
         block < piece->blocks + piece->block_count; block++) {
        if (!block->join_count) continue;
        size_t end = j + block->join_count;
        set_ceilings(builder, j, end);
        for (; j < end; j++)
            builder->graph->node_of_join[j] = add_join(builder, j, block->where.start);
        set_parent(builder, piece->joins[end - 1].node, NO_INDEX, block->where.start);
    }
    for (uint32_t node = 0; node < 2 * piece->leaves; node++)
        set_parent(builder, node, NO_INDEX, piece->blocks[piece->block_count - 1].where.end);
}

/* The times that the nodes were made with only keep the graph free of cycles. */
static void settle_times(struct graph *graph, const struct piece *piece,
                         const struct join_estimate *estimates)
{
    double *weights = NEW(double, graph->node_count);
    for (size_t j = 0; j < piece->join_count; j++) {
        uint32_t node = graph->node_of_join[j];
        double weight = (double)estimates[j].length * estimates[j].share;
        weights[node] += weight;
        graph->times[node] += (estimates[j].time - graph->times[node]) * (weight / weights[node]);
    }
    order_times(graph, weights, piece->leaves);
    free(weights);
}

void graph_build(struct graph *graph, const struct piece *piece, const struct header *header,
                 const double *ages)
{
    size_t nodes = 2 * (size_t)piece->leaves;
    struct join_estimate *estimates = estimate_joins(piece, header, ages, NULL, NULL);
    struct join_run *runs = find_runs(piece, estimates);
    *graph = (struct graph){.node_of_join = NEW(uint32_t, piece->join_count)};
    struct builder builder = {graph,
                              piece,
                              runs,
                              NEW(uint32_t, nodes),
                              NEW(struct graph_edge, nodes),
                              NEW(double, nodes)};
    for (uint32_t leaf = 0; leaf < piece->leaves; leaf++)
        builder.current[leaf] = add_node(graph, ages[leaf]);
    for (size_t node = 0; node < nodes; node++) builder.above[node].parent = NO_INDEX;
    add_blocks(&builder);
    settle_times(graph, piece, estimates);
    free(estimates);
    FREE_ALL(runs, builder.current, builder.above, builder.ceilings);
}

void graph_free(struct graph *graph)
{
    FREE_ALL(graph->times, graph->edges, graph->node_of_join);
    *graph = (struct graph){0};
}
