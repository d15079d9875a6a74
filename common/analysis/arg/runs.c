#include "analysis/arg/runs.h"

#include <math.h>
#include <stdlib.h>

/* Errors are squared, and weighted by a join's length and its share of the pairs. A run costs
 * PENALTY, or half of that where the node's edges end anyway. So that young nodes keep near their
 * times too, errors of logs have some weight for any share, and some for any length. */
static const double PENALTY = 0.1, ANY_SHARE = 0.03, ANY_LENGTH = 0.1;

/* Weighted sums over the joins of a run. */
struct moments {
    double weight, sum, squares;
};

/* A run that may be the last of the best ones. Errors count on two scales: that of times for the
 * old nodes, which join most pairs, and that of logs for all. */
struct open_run {
    struct moments linear, log;
    double cost_before;
    size_t start;
};

/* One node's joins, in order. */
struct chain {
    const struct join_estimate *estimates;
    struct join_run *runs;
    size_t *joins, count;
    size_t *starts; /* for each, where the last run starts if it ends there */
};

static bool same_children(const struct piece_join *a, const struct piece_join *b)
{
    int k = a->children[0] != b->children[0];
    return a->children[0] == b->children[k] && a->children[1] == b->children[!k];
}

/* Link each join to its node's next. Returns each node's first. */
static size_t *link_joins(struct join_run *runs, const struct piece *piece, size_t *next)
{
    size_t nodes = 2 * (size_t)piece->leaves, *first = NEW(size_t, nodes);
    for (size_t node = 0; node < nodes; node++) first[node] = SIZE_MAX;
    for (size_t j = piece->join_count; j--;) {
        const struct piece_join *join = &piece->joins[j];
        next[j] = first[join->node];
        first[join->node] = j;
        if (next[j] != SIZE_MAX) runs[next[j]].moved = !same_children(join, &piece->joins[next[j]]);
    }
    return first;
}

/* Returns the squared error about the mean. */
static double moments_add(struct moments *moments, double weight, double value)
{
    moments->weight += weight;
    moments->sum += weight * value;
    moments->squares += weight * value * value;
    return moments->squares - moments->sum * moments->sum / moments->weight;
}

/* The runs of least total error, plus a penalty for each, by dynamic programming with pruning
 * (Killick et al. 2012). */
static void find_starts(struct chain *chain)
{
    enum { MOST_OPEN = 8 };
    struct open_run open[MOST_OPEN + 1];
    size_t count = 0;
    double best = 0, costs[MOST_OPEN + 1];
    for (size_t i = 0; i < chain->count; i++) {
        const struct join_estimate *estimate = &chain->estimates[chain->joins[i]];
        const struct join_run *run = &chain->runs[chain->joins[i]];
        open[count++] = (struct open_run){
            .cost_before = best + (run->moved ? PENALTY / 2 : PENALTY), .start = i};
        double weight = (double)estimate->length * estimate->share, log_time = logf(estimate->time);
        double log_weight = weight + ANY_SHARE * estimate->length + ANY_LENGTH;
        size_t worst = 0, kept = 0;
        best = INFINITY;
        for (size_t r = 0; r < count; r++) {
            costs[r] = open[r].cost_before + moments_add(&open[r].linear, weight, estimate->time) +
                       moments_add(&open[r].log, log_weight, log_time);
            if (costs[r] < best) best = costs[r], chain->starts[i] = open[r].start;
            if (costs[r] >= costs[worst]) worst = r;
        }
        for (size_t r = 0; r < count; r++)
            if (costs[r] < best + PENALTY && (count <= MOST_OPEN || r != worst))
                open[kept++] = open[r];
        count = kept;
    }
}

static void mark_runs(const struct chain *chain)
{
    for (size_t end = chain->count; end; end = chain->starts[end - 1]) {
        const size_t *first = chain->joins + chain->starts[end - 1], *last = chain->joins + end - 1;
        struct moments moments = {0};
        for (const size_t *j = first; j <= last; j++)
            moments_add(&moments, (double)chain->estimates[*j].length * chain->estimates[*j].share,
                        chain->estimates[*j].time);
        for (const size_t *j = first; j <= last; j++)
            chain->runs[*j].time = (float)(moments.sum / moments.weight);
        chain->runs[*first].starts = true;
    }
}

struct join_run *find_runs(const struct piece *piece, const struct join_estimate *estimates)
{
    struct chain chain = {estimates, NEW(struct join_run, piece->join_count),
                          .joins = NEW(size_t, piece->block_count),
                          .starts = NEW(size_t, piece->block_count)};
    size_t *next = NEW(size_t, piece->join_count), *first = link_joins(chain.runs, piece, next);
    for (size_t node = 0; node < 2 * (size_t)piece->leaves; node++) {
        chain.count = 0;
        for (size_t j = first[node]; j != SIZE_MAX; j = next[j]) chain.joins[chain.count++] = j;
        find_starts(&chain);
        mark_runs(&chain);
    }
    FREE_ALL(next, first, chain.joins, chain.starts);
    return chain.runs;
}
