#include "analysis/arg/ordering.h"

#include <stdlib.h>

enum { ROUNDS = 10 };

/* Towards the times of least weighted squared error in which every parent is a little above its
 * child, by Dykstra's alternating projections. */
static void regress(struct graph *graph, const double *weights, uint32_t leaves)
{
    const double gap = 1.01;
    double *times = graph->times, *pushes = NEW(double, graph->edge_count);
    double *freedom = NEW(double, graph->node_count);
    for (size_t node = leaves; node < graph->node_count; node++) freedom[node] = 1 / weights[node];
    for (int round = 0; round < ROUNDS; round++)
        for (size_t e = 0; e < graph->edge_count; e++) {
            uint32_t parent = graph->edges[e].parent, child = graph->edges[e].child;
            double lack = gap * times[child] - times[parent];
            if (child < leaves || (lack <= 0 && pushes[e] == 0)) continue;
            double push = MAX(lack / (freedom[parent] + gap * gap * freedom[child]), -pushes[e]);
            pushes[e] += push;
            times[parent] += push * freedom[parent];
            times[child] -= push * gap * freedom[child];
        }
    FREE_ALL(pushes, freedom);
}

/* The edges, each after all those below its child. The caller frees the array. */
static size_t *edges_upward(const struct graph *graph)
{
    const struct graph_edge *edges = graph->edges;
    size_t *first = NEW(size_t, graph->node_count), *next = NEW(size_t, graph->edge_count);
    size_t *sorted = NEW(size_t, graph->edge_count), count = 0;
    uint32_t *waiting = NEW(uint32_t, graph->node_count);
    for (size_t e = 0; e < graph->edge_count; e++) {
        waiting[edges[e].parent]++;
        next[e] = first[edges[e].child];
        first[edges[e].child] = e + 1;
    }
    for (size_t e = 0; e < graph->edge_count; e++)
        if (!waiting[edges[e].child]) sorted[count++] = e;
    for (size_t i = 0; i < count; i++) {
        uint32_t parent = edges[sorted[i]].parent;
        for (size_t e = --waiting[parent] ? 0 : first[parent]; e; e = next[e - 1])
            sorted[count++] = e - 1;
    }
    FREE_ALL(first, next, waiting);
    return sorted;
}

/* What the regression leaves out of order is settled by lowering children, which weigh less. Only
 * ancient leaves then need their parents raised. */
void order_times(struct graph *graph, const double *weights, uint32_t leaves)
{
    const double lowered_gap = 1.001, least_gap = 1e-6, least_time = 1e-12;
    regress(graph, weights, leaves);
    size_t *upward = edges_upward(graph);
    double *times = graph->times;
    for (size_t i = graph->edge_count; i--;) {
        const struct graph_edge *edge = &graph->edges[upward[i]];
        if (edge->child >= leaves)
            times[edge->child] = MIN(times[edge->child], times[edge->parent] / lowered_gap);
    }
    for (size_t i = 0; i < graph->edge_count; i++) {
        const struct graph_edge *edge = &graph->edges[upward[i]];
        times[edge->parent] =
            MAX(times[edge->parent], times[edge->child] * (1 + least_gap) + least_time);
    }
    free(upward);
}
