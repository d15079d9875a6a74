/* Judging whether two clusters of leaves should join. Each is represented by one of its leaves, and
 * what counts is how far those two match. A variant with no more carriers than the cluster that has
 * it may have arisen within that cluster, so it ends no match. A small network, which
 * tools/fit/arg.sh fits to simulations, turns the match into a time and a cost. */
#ifndef COALPIPE_ANALYSIS_ARG_LINKS_H
#define COALPIPE_ANALYSIS_ARG_LINKS_H

#include "analysis/arg/networks.h"
#include "analysis/arg/panel.h"

struct cluster {
    uint32_t size, leaf;
    float outputs[LINK_OUTPUTS], match, ahead; /* of the link that made it */
};

struct link {
    uint32_t a, b;       /* nodes; a is not the larger */
    uint32_t clade_size; /* of the block's smallest clade that holds both */
    float outputs[LINK_OUTPUTS], cost;
    float bonus;        /* off the cost, while they are siblings */
    float match, ahead; /* by panel_distance: the whole length, and the part to the right */
};

/* Where on the chunk links are judged. */
struct focus {
    const struct panel *panel;
    uint32_t site; /* the first to the right */
    struct place place;
};

enum { LINK_LOG_LARGER = 1 }; /* the input that is the log of the larger cluster's size */

/* Fill in the inputs of the network for up to MLP_BLOCK links, and their `match` and `ahead`.
 * `clusters` is indexed by node. */
typedef void link_features_fn(const struct focus *focus, const struct cluster *clusters,
                              struct link *links, size_t count, mlp_row *values);
ISA_DECLARE(link_features_fn, link_features);

#endif
