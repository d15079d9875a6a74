#include "analysis/arg/links.h"

#include <math.h>

#include "simd/lanes.h"

enum { SIDE_RHO, SIDE_THETA, SIDE_SECOND, SIDE_COUNT, SIDE_HOLDER, SIDE_SUPPORT, SIDE_FEATURES };
enum {
    SIZE_A,
    SIZE_B = LINK_LOG_LARGER,
    SIZE_ALL,
    SIZE_CLADE,
    LEFT_SIDE,
    RIGHT_SIDE = LEFT_SIDE + SIDE_FEATURES,
    WHOLE_RHO = RIGHT_SIDE + SIDE_FEATURES,
    WHOLE_THETA,
    PRIVATE_A,
    PRIVATE_B,
    EXACT,
    SUPPORT,
    MATCH_A,
    MATCH_B,
    OUTPUTS_A, /* the network gets the logs of those before this */
    OUTPUTS_B = OUTPUTS_A + LINK_OUTPUTS,
    HISTORY = OUTPUTS_B + LINK_OUTPUTS,
};
_Static_assert(HISTORY + TIME_SCALES == LINK_FEATURES, "every input has a name");

/* What two clusters' leaves show on one side, up to the first site that ends their match. */
struct side {
    uint32_t ends[2];    /* that site, and the next like it */
    uint32_t holder;     /* the size of the cluster that has the first */
    uint32_t private[2]; /* variants that may have arisen within each */
    uint32_t exact;      /* shared variants with just as many carriers as both have leaves */
    float support;       /* shared variants with more, each counting less the commoner it is */
};

INLINE uint32_t nearest_bit(uint64_t bits, bool rightward)
{
    return (uint32_t)(rightward ? __builtin_ctzll(bits) : 63 - __builtin_clzll(bits));
}

/* Going on from word `w`, pass most of the words in which the leaves neither differ nor share a
 * rare variant. Young matches are hundreds of words long. */
INLINE size_t skip_plain(const uint64_t *a, const uint64_t *b, const uint64_t *rare, size_t w,
                         size_t count, bool rightward)
{
    enum { STRIDE = LANES / 2 };
    for (size_t from = rightward ? w : w + 1 - STRIDE; from < count && from + STRIDE <= count;
         from += rightward ? STRIDE : -(size_t)STRIDE, w += rightward ? STRIDE : -(size_t)STRIDE) {
        words x = *(const words *)(a + from), y = *(const words *)(b + from);
        uint64_t bytes =
            lanes_top_bits((words)(((x ^ y) | (x & *(const words *)(rare + from))) != 0));
        if (bytes) return from + nearest_bit(bytes, rightward) / 8;
    }
    return w;
}

INLINE struct side scan_side(const struct focus *focus, const struct cluster *a,
                             const struct cluster *b, bool rightward)
{
    const struct panel *panel = focus->panel;
    uint32_t edge = rightward && panel->sites ? panel->sites - 1 : 0, found = 0;
    uint32_t both = a->size + b->size, level = 34 - (uint32_t)__builtin_clz(both);
    struct side side = {.ends = {edge, edge}, .holder = 1};
    const uint64_t *row_a = panel_row(panel, a->leaf), *row_b = panel_row(panel, b->leaf);
    const uint64_t *rare = panel->rarer + MIN(level, panel->levels - 1) * panel->row_words;
    uint32_t start = focus->site - !rightward;
    uint64_t within = rightward ? UINT64_MAX << start % 64 : UINT64_MAX >> (63 - start % 64);
    for (size_t w = start / 64, count = panel->row_words; w < count;
         w = skip_plain(row_a, row_b, rare, rightward ? w + 1 : w - 1, count, rightward)) {
        uint64_t differing = (row_a[w] ^ row_b[w]) & within;
        uint64_t shared = found ? 0 : row_a[w] & row_b[w] & rare[w] & within;
        within = UINT64_MAX;
        const uint32_t *counts = panel->counts + 64 * w;
        while (differing && found < 2) {
            uint32_t bit = nearest_bit(differing, rightward), in_b = row_b[w] >> bit & 1;
            differing ^= (uint64_t)1 << bit;
            if (counts[bit] <= (in_b ? b->size : a->size)) {
                side.private[in_b] += !found;
                continue;
            }
            if (!found) shared &= rightward ? ~(UINT64_MAX << bit) : UINT64_MAX << bit;
            if (!found) side.holder = in_b ? b->size : a->size;
            side.ends[found++] = (uint32_t)(64 * w) + bit;
        }
        EACH_BIT(bit, shared, (size_t)0)
        {
            float share = counts[bit] < both ? 0 : (float)both / (float)counts[bit];
            side.exact += counts[bit] == both;
            side.support += share * share;
        }
        if (found == 2) break;
    }
    return side;
}

/* Returns the length of the match on this side. Small terms keep the logs finite. */
INLINE float put_side(const struct focus *focus, const struct side *side, mlp_row *rows, size_t i)
{
    const struct panel *panel = focus->panel;
    const struct place *end = &panel->places[side->ends[0]];
    double here = place_distance(focus->place);
    rows[SIDE_RHO][i] = (float)fabs(end->rho - focus->place.rho) + 0.05F;
    rows[SIDE_THETA][i] = (float)fabs(end->theta - focus->place.theta) + 0.05F;
    rows[SIDE_SECOND][i] = (float)fabs(panel_distance(panel, side->ends[1]) - here) + 0.05F;
    rows[SIDE_COUNT][i] = 1 + (float)panel->counts[side->ends[0]];
    rows[SIDE_HOLDER][i] = (float)side->holder;
    rows[SIDE_SUPPORT][i] = side->support + 0.1F;
    return (float)fabs(place_distance(*end) - here);
}

INLINE void prefetch_rows(const struct focus *focus, const struct cluster *clusters,
                          const struct link *link)
{
    __builtin_prefetch(panel_row(focus->panel, clusters[link->a].leaf) + focus->site / 64);
    __builtin_prefetch(panel_row(focus->panel, clusters[link->b].leaf) + focus->site / 64);
}

void ISA_NAME(link_features)(const struct focus *focus, const struct cluster *clusters,
                             struct link *links, size_t count, mlp_row *values)
{
    mlp_row *on_left = values + LEFT_SIDE, *on_right = values + RIGHT_SIDE;
    for (size_t i = 0; i < count; i++) {
        const struct cluster *a = &clusters[links[i].a], *b = &clusters[links[i].b];
        if (i + 2 < count) prefetch_rows(focus, clusters, &links[i + 2]);
        struct side left = scan_side(focus, a, b, false), right = scan_side(focus, a, b, true);
        links[i].ahead = put_side(focus, &right, on_right, i);
        links[i].match = put_side(focus, &left, on_left, i) + links[i].ahead;
        values[SIZE_A][i] = (float)a->size;
        values[SIZE_B][i] = (float)b->size;
        values[SIZE_ALL][i] = (float)focus->panel->leaves;
        values[SIZE_CLADE][i] = (float)links[i].clade_size / (float)(a->size + b->size);
        values[WHOLE_RHO][i] = on_left[SIDE_RHO][i] + on_right[SIDE_RHO][i];
        values[WHOLE_THETA][i] = on_left[SIDE_THETA][i] + on_right[SIDE_THETA][i];
        values[PRIVATE_A][i] = (float)(1 + left.private[0] + right.private[0]);
        values[PRIVATE_B][i] = (float)(1 + left.private[1] + right.private[1]);
        values[EXACT][i] = (float)(1 + left.exact + right.exact);
        values[SUPPORT][i] = left.support + right.support + 0.1F;
        values[MATCH_A][i] = a->match + 0.1F;
        values[MATCH_B][i] = b->match + 0.1F;
        for (int k = 0; k < TIME_SCALES; k++)
            values[HISTORY + k][i] = focus->panel->time_scales[a->size + b->size].logs[k];
        for (int k = 0; k < LINK_OUTPUTS; k++) {
            values[OUTPUTS_A + k][i] = a->outputs[k];
            values[OUTPUTS_B + k][i] = b->outputs[k];
        }
    }
    for (size_t f = 0; f < OUTPUTS_A; f++)
        for (size_t v = 0; v * LANES < count; v++) {
            floats *lanes = (floats *)values[f] + v;
            *lanes = lanes_log(lanes_max(*lanes, splat(0.01F)));
        }
}
