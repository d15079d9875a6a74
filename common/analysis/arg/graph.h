/* A piece as dated nodes and edges, in which a node lasts over many trees. */
#ifndef COALPIPE_ANALYSIS_ARG_GRAPH_H
#define COALPIPE_ANALYSIS_ARG_GRAPH_H

#include "analysis/arg/piece.h"

struct graph_edge {
    struct interval where;
    uint32_t parent, child;
};

/* The first nodes are the piece's leaves. Times are in units of 2·Ne generations, and every parent
 * is older than its children. */
struct graph {
    double *times;
    struct graph_edge *edges;
    size_t node_count, node_capacity, edge_count, edge_capacity;
    uint32_t *node_of_join;
};

/* The piece's joins make trees. `ages` are the leaves'. */
void graph_build(struct graph *graph, const struct piece *piece, const struct header *header,
                 const double *ages);
void graph_free(struct graph *graph);

#endif
