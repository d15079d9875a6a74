/* A match measures the time since its haplotypes lived, so times here are less the mean age of the
 * leaves, until the end. */
#include "analysis/arg/estimates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KNOTS = 41 }; /* of the calibration: one for each whole log time, around 0 */

/* The inputs of the network. Times are logs, and all but the first are less the first. */
enum {
    FIRST_ESTIMATE,
    BY_MATCH,
    BY_PAIRS,
    CALIBRATION,
    TRUST,
    LOG_HARM,
    LOG_ODDS,
    SIZE_SMALL,
    SIZE_LARGE,
    SIZE_PARENT,
    SIZE_ALL,
    TIME_SMALL,
    TIME_LARGE,
    TIME_PARENT,
    TIME_ROOT,
    IS_ROOT,
    LENGTH,
    HISTORY,
};
_Static_assert(HISTORY + TIME_SCALES == TIME_FEATURES, "every input has a name");

/* A node of the current tree. */
struct subtree {
    uint32_t size, parent;
    float age, log_time;
};

struct dater {
    const struct piece *piece;
    struct join_estimate *estimates;
    struct subtree *subtrees;
    float log_factors[KNOTS];
    float *log_sizes; /* these two by size */
    struct time_scale *time_scales;
    mlp_row *values;
    size_t done, filled; /* joins that are dated, and those after them that have inputs */
    time_watch_fn *watch;
    void *context;
};

/* Returns the mean age of the pairs that it joins. */
static float join_subtrees(struct subtree *subtrees, const struct piece_join *join)
{
    struct subtree *a = &subtrees[join->children[0]], *b = &subtrees[join->children[1]];
    struct subtree *both = &subtrees[join->node];
    a->parent = b->parent = both->parent = join->node;
    both->size = a->size + b->size;
    both->age = a->age + (b->age - a->age) * (float)b->size / (float)both->size;
    return (a->age + b->age) / 2;
}

static void measure_lengths(const struct piece *piece, struct join_estimate *estimates)
{
    double *ends = NEW(double, 2 * (size_t)piece->leaves), from_end = 0;
    for (size_t b = piece->block_count, j = piece->join_count; b--;) {
        from_end += piece->blocks[b].weight;
        for (size_t stop = j - piece->blocks[b].join_count; j > stop;) {
            double *end = &ends[piece->joins[--j].node];
            estimates[j].length = (float)MAX(from_end - *end, 1e-3);
            *end = from_end;
        }
    }
    free(ends);
}

static float trust_in(const struct piece_join *join)
{
    return (float)join->pairs / ((float)join->pairs + 1);
}

static float log_by_pairs(const struct piece_join *join, float age)
{
    return logf(MAX(join->mean - age, 0.1F * join->mean) + 1e-9F);
}

/* The knot below the join's time by its match; *above is how far it is towards the next. */
static int knot_of(const struct piece_join *join, float *above)
{
    float place = MIN(MAX(join->link[LINK_LOG_TIME] + (KNOTS - 1) / 2.0F, 0), KNOTS - 1.001F);
    *above = place - (float)(int)place;
    return (int)place;
}

/* The link network knows neither the history nor what the file has lost, and the pairs' TMRCAs do.
 * A knot with few joins takes after those around it. Leaves each estimate at its pairs' age. */
static void calibrate(struct dater *dater)
{
    const double few = 20;
    const struct piece *piece = dater->piece;
    double weights[KNOTS] = {0}, sums[KNOTS] = {0};
    for (size_t j = 0; j < piece->join_count; j++) {
        const struct piece_join *join = &piece->joins[j];
        float age = dater->estimates[j].time = join_subtrees(dater->subtrees, join), above;
        if (!join->pairs) continue;
        int knot = knot_of(join, &above);
        double excess = log_by_pairs(join, age) - join->link[LINK_LOG_TIME];
        for (int k = 0; k < 2; k++) {
            weights[knot + k] += trust_in(join) * (k ? above : 1 - above);
            sums[knot + k] += trust_in(join) * (k ? above : 1 - above) * excess;
        }
    }
    for (int k = 0; k < KNOTS; k++) {
        double weight = 1e-9, sum = 0;
        for (int other = 0; other < KNOTS; other++) {
            double say = other == k ? 1 : ldexp(few / (few + weights[other]), -abs(other - k));
            weight += say * weights[other];
            sum += say * sums[other];
        }
        dater->log_factors[k] = (float)(sum / weight);
    }
}

static float log_factor(const struct dater *dater, const struct piece_join *join)
{
    float above;
    const float *factors = dater->log_factors + knot_of(join, &above);
    return (1 - above) * factors[0] + above * factors[1];
}

static void run_network(struct dater *dater)
{
    const float most_change = 3;
    if (dater->watch) dater->watch(dater->context, dater->done, dater->filled, dater->values);
    mlp_forward(&TIME_NETWORK, time_weights(), dater->values);
    const float *changes = dater->values[mlp_first_output(&TIME_NETWORK)];
    for (size_t i = 0; i < dater->filled; i++) {
        float log_time =
            dater->values[FIRST_ESTIMATE][i] + MIN(MAX(changes[i], -most_change), most_change);
        dater->estimates[dater->done++].time += expf(MIN(MAX(log_time, -25), 25));
    }
    dater->filled = 0;
}

static void add_inputs(struct dater *dater, const struct piece_join *join, uint32_t root)
{
    const float most_below = 5;
    const struct subtree *own = &dater->subtrees[join->node],
                         *parent = &dater->subtrees[own->parent];
    const struct subtree *small = &dater->subtrees[join->children[0]];
    const struct subtree *large = &dater->subtrees[join->children[1]];
    uint32_t leaves = dater->piece->leaves;
    mlp_row *values = dater->values;
    size_t i = dater->filled++;
    struct join_estimate *estimate = &dater->estimates[dater->done + i];
    estimate->share = (float)(2.0 * small->size * large->size / leaves / (leaves - 1));
    values[FIRST_ESTIMATE][i] = own->log_time;
    values[BY_MATCH][i] = join->link[LINK_LOG_TIME] - own->log_time;
    values[BY_PAIRS][i] = join->pairs ? log_by_pairs(join, estimate->time) - own->log_time : 0;
    values[CALIBRATION][i] = log_factor(dater, join);
    values[TRUST][i] = trust_in(join);
    values[LOG_HARM][i] = join->link[LINK_LOG_HARM];
    values[LOG_ODDS][i] = join->link[LINK_LOG_ODDS];
    values[SIZE_SMALL][i] = dater->log_sizes[small->size];
    values[SIZE_LARGE][i] = dater->log_sizes[large->size];
    values[SIZE_PARENT][i] = dater->log_sizes[parent->size];
    values[SIZE_ALL][i] = dater->log_sizes[leaves];
    values[TIME_SMALL][i] = MAX(small->log_time - own->log_time, -most_below);
    values[TIME_LARGE][i] = MAX(large->log_time - own->log_time, -most_below);
    values[TIME_PARENT][i] = parent->log_time - own->log_time;
    values[TIME_ROOT][i] = dater->subtrees[root].log_time - own->log_time;
    values[IS_ROOT][i] = (float)(join->node == root);
    values[LENGTH][i] = logf(estimate->length + 0.1F);
    for (int k = 0; k < TIME_SCALES; k++)
        values[HISTORY + k][i] = dater->time_scales[own->size].logs[k];
    if (dater->filled == MLP_BLOCK) run_network(dater);
}

static void date_block(struct dater *dater, const struct piece_join *joins, uint32_t count)
{
    for (const struct piece_join *join = joins; join < joins + count; join++) {
        float age = join_subtrees(dater->subtrees, join);
        float log_time = join->link[LINK_LOG_TIME] + log_factor(dater, join);
        if (join->pairs) log_time += trust_in(join) * (log_by_pairs(join, age) - log_time);
        dater->subtrees[join->node].log_time = log_time;
    }
    for (uint32_t j = 0; j < count; j++) add_inputs(dater, &joins[j], joins[count - 1].node);
}

struct join_estimate *estimate_joins(const struct piece *piece, const struct header *header,
                                     const double *ages, time_watch_fn *watch, void *context)
{
    struct dater dater = {piece,
                          NEW(struct join_estimate, piece->join_count),
                          NEW(struct subtree, 2 * (size_t)piece->leaves),
                          .log_sizes = NEW(float, piece->leaves + 1),
                          .time_scales = clade_time_scales(header, piece->leaves),
                          .values = xaligned(mlp_units(&TIME_NETWORK), sizeof(mlp_row)),
                          .watch = watch,
                          .context = context};
    memset(dater.values, 0, TIME_FEATURES * sizeof(mlp_row));
    for (uint32_t leaf = 0; leaf < piece->leaves; leaf++)
        dater.subtrees[leaf] = (struct subtree){1, leaf, (float)ages[leaf], -INFINITY};
    for (uint32_t size = 1; size <= piece->leaves; size++)
        dater.log_sizes[size] = logf((float)size);
    measure_lengths(piece, dater.estimates);
    calibrate(&dater);
    for (size_t b = 0, j = 0; j < piece->join_count; j += piece->blocks[b++].join_count)
        date_block(&dater, piece->joins + j, piece->blocks[b].join_count);
    run_network(&dater);
    FREE_ALL(dater.subtrees, dater.log_sizes, dater.time_scales, dater.values);
    return dater.estimates;
}
