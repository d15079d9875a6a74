/* The time of each join of a piece, in units of 2·Ne generations.
 *
 * A join high in a tree has many of the stream's pairs, and their mean TMRCA is its first estimate.
 * One low down has few or none, and takes the time that its match suggests, scaled to agree with
 * the pairs of other such joins. A network then corrects both, by the join's place in its tree. */
#ifndef COALPIPE_ANALYSIS_ARG_ESTIMATES_H
#define COALPIPE_ANALYSIS_ARG_ESTIMATES_H

#include "analysis/arg/networks.h"
#include "analysis/arg/piece.h"

struct join_estimate {
    float time;
    float length; /* in θ, up to the node's next join */
    float share;  /* of all pairs of leaves, those that it joins */
};

/* Is shown the network's inputs for `count` joins from `first` on; row 0 is the log of the first
 * estimate. */
typedef void time_watch_fn(void *context, size_t first, size_t count, mlp_row *values);

/* The piece has trees, and `ages` are its leaves'. `watch` may be NULL. The caller frees the
 * result, which has an entry for each join. */
struct join_estimate *estimate_joins(const struct piece *piece, const struct header *header,
                                     const double *ages, time_watch_fn *watch, void *context);

#endif
