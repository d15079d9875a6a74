/* Times for a graph's nodes that are near those wanted, with every parent above its children. */
#ifndef COALPIPE_ANALYSIS_ARG_ORDERING_H
#define COALPIPE_ANALYSIS_ARG_ORDERING_H

#include "analysis/arg/graph.h"

/* graph->times are those wanted, and `weights` say how much each matters. The leaves' stay as they
 * are. The graph has no cycle. */
void order_times(struct graph *graph, const double *weights, uint32_t leaves);

#endif
