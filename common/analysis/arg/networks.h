/* The two small networks of tmrca-arg, and their weights, which tools/fit/arg.sh fits to
 * simulations. links.simd.c and estimates.c name their inputs. */
#ifndef COALPIPE_ANALYSIS_ARG_NETWORKS_H
#define COALPIPE_ANALYSIS_ARG_NETWORKS_H

#include "learn/mlp.h"
#include "stream/header.h"

/* What both are told of the history. A clade with a share x of the leaves is about x old in
 * coalescent time, or less; these are the logs of the factors by which the history scales such
 * times. */
enum { TIME_SCALES = 2 };
struct time_scale {
    float logs[TIME_SCALES];
};

/* For each size of clade, up to `leaves`. The caller frees the array. */
struct time_scale *clade_time_scales(const struct header *header, uint32_t leaves);

/* Of two clusters, from their haplotypes alone: the mean log TMRCA between them, in units of 2·Ne;
 * the log of one more than the number of true clades that joining them would rule out; and the log
 * odds that together they are a true clade. */
enum { LINK_LOG_TIME, LINK_LOG_HARM, LINK_LOG_ODDS, LINK_OUTPUTS };
enum { LINK_FEATURES = 32, MOST_LINK_OUTPUT = 20 /* either way */ };
extern const struct mlp LINK_NETWORK;
const float *link_weights(void);

/* One output: the log of a node's time, over a first estimate from the pairs that it joins. */
enum { TIME_FEATURES = 19 };
extern const struct mlp TIME_NETWORK;
const float *time_weights(void);

#endif
