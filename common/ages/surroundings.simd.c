#include "ages/surroundings.h"

#include <math.h>

#include "simd/lanes.h"

/* Sums over the neighbours passed. "Inside" is among the carriers of the variant being dated. */
enum sum {
    IDENTICAL,
    COMPLEMENTARY,
    ALIKE,
    ONLY_INSIDE,
    MOST_OF_INSIDE,
    ONLY_OUTSIDE,
    ALL_INSIDE,
    LITTLE_BEYOND_INSIDE,
    ALL_OUTSIDE,
    DIVERSITY_INSIDE,
    DIVERSITY_OUTSIDE,
    DIVERGENCE,
    CONFLICTS,
    CONFLICT_WEIGHT,
    SUMS,
    THETA = SUMS,
    RHO,
    TOTALS
};
_Static_assert(STOP_FEATURES == TOTALS + 2, "each stop gives its totals and the shorter side");

/* Haplotypes called at both sites: inside and outside, and the neighbour's carriers in each. */
struct overlap {
    int inside, outside, carriers_inside, carriers_outside;
};

INLINE int count_both(const uint64_t *a, const uint64_t *b, size_t width)
{
    int count = __builtin_popcountll(a[0] & b[0]);
    for (size_t w = 1; w < width; w++) count += __builtin_popcountll(a[w] & b[w]);
    return count;
}

INLINE struct overlap overlap_of(const struct columns *columns, uint32_t site, uint32_t other,
                                 bool flipped)
{
    size_t width = columns->words;
    const uint64_t *own = columns->carriers + site * width;
    const uint64_t *theirs = columns->carriers + other * width;
    int both = count_both(own, theirs, width), called = (int)columns->sites[site].called;
    int count = (int)columns->sites[site].count, their_count = (int)columns->sites[other].count;
    if (columns->missing) {
        const uint64_t *own_gaps = columns->missing + site * width;
        const uint64_t *their_gaps = columns->missing + other * width;
        count -= count_both(own, their_gaps, width);
        their_count -= count_both(theirs, own_gaps, width);
        called += count_both(own_gaps, their_gaps, width) -
                  ((int)columns->present - (int)columns->sites[other].called);
    }
    if (flipped) return (struct overlap){called - count, count, their_count - both, both};
    return (struct overlap){count, called - count, both, their_count - both};
}

/* The neighbours on one side, nearest first; those beyond `count` have no haplotypes. */
struct neighbours {
    _Alignas(64) int32_t inside[WALK_SITES], outside[WALK_SITES];
    int32_t carriers_inside[WALK_SITES], carriers_outside[WALK_SITES], rooted[WALK_SITES];
    float theta[WALK_SITES], rho[WALK_SITES];
    int count, polarised;
};

static void find_neighbours(struct neighbours *restrict near, const struct columns *columns,
                            uint32_t site, bool flipped, int64_t step)
{
    int64_t at = columns->shared_before[site];
    if (step < 0 || (at < columns->shared_count && columns->shared[at] == site)) at += step;
    const struct place origin = columns->places[site];
    const bool own_polarised = columns->sites[site].polarity != POLARITY_UNKNOWN;
    int count = (int)MIN(step < 0 ? at + 1 : columns->shared_count - at, WALK_SITES), known = 0;
    if (count < WALK_SITES) *near = (struct neighbours){0};
    for (int i = 0; i < count; i++, at += step) {
        uint32_t other = columns->shared[at];
        bool polarised = columns->sites[other].polarity != POLARITY_UNKNOWN;
        struct overlap o = overlap_of(columns, site, other, flipped);
        near->inside[i] = o.inside, near->carriers_inside[i] = o.carriers_inside;
        near->outside[i] = o.outside, near->carriers_outside[i] = o.carriers_outside;
        near->rooted[i] = -(polarised & own_polarised);
        near->theta[i] = (float)fabs(columns->places[other].theta - origin.theta);
        near->rho[i] = (float)fabs(columns->places[other].rho - origin.rho);
        known += polarised;
    }
    near->count = count, near->polarised = known;
}

INLINE floats counts_at(const int32_t *counts)
{
    return __builtin_convertvector(*(const ints *)counts, floats);
}

INLINE words where(ints condition, floats term)
{
    return (words)(condition & (ints)term);
}

/* What LANES neighbours from `first` add to each total. With both ancestral alleles known three
 * gametes conflict; otherwise it takes four. */
INLINE void find_terms(const struct neighbours *near, int first, words terms[TOTALS])
{
    floats inside = counts_at(near->inside + first), in = counts_at(near->carriers_inside + first);
    floats outside = counts_at(near->outside + first);
    floats out = counts_at(near->carriers_outside + first), one = splat(1);
    floats a = in / inside, b = out / outside, jaccard = in / (inside + out);
    ints rooted = *(const ints *)(near->rooted + first), usable = (inside > 0) & (outside > 0);
    ints none_in = usable & (in == 0), some_in = usable & (in != 0);
    ints all_in = in == inside, all_out = out == outside;
    ints within = some_in & (out == 0), beyond = some_in & (out != 0);
    ints conflict = beyond & ~all_in & (rooted | ~all_out);
    floats rarest = lanes_min(lanes_min(in, inside - in), out);
    rarest = lanes_min(rarest, outside - (floats)where(~rooted, out));

    terms[IDENTICAL] = where(within & all_in, one);
    terms[COMPLEMENTARY] = where(none_in & all_out, one);
    terms[ALIKE] = where(usable, jaccard * jaccard * (jaccard * jaccard));
    terms[ONLY_INSIDE] = where(within & ~all_in, a);
    terms[MOST_OF_INSIDE] = where(within & ~all_in, a * a * a);
    terms[ONLY_OUTSIDE] = where(none_in & ~all_out, b);
    terms[ALL_INSIDE] = where(beyond & all_in, 1 - b);
    terms[LITTLE_BEYOND_INSIDE] = where(beyond & all_in, jaccard);
    terms[ALL_OUTSIDE] = where(beyond & ~all_in & all_out, 1 - a);
    terms[DIVERSITY_INSIDE] = where(usable, a * (1 - a));
    terms[DIVERSITY_OUTSIDE] = where(usable, b * (1 - b));
    terms[DIVERGENCE] = where(usable, (a - b) * (a - b));
    terms[CONFLICTS] = where(conflict, one);
    terms[CONFLICT_WEIGHT] = where(conflict, rarest / lanes_min(inside, outside));
    terms[THETA] = *(const words *)(near->theta + first);
    terms[RHO] = *(const words *)(near->rho + first);
}

/* The totals after each number of neighbours. Distances are not summed. */
struct walk {
    _Alignas(64) float after[WALK_SITES + 1][TOTALS];
    struct neighbours near;
};

static void add_up(struct walk *walk)
{
    enum { PARTS = TOTALS / LANES };
    _Static_assert(TOTALS % LANES == 0 && WALK_SITES % LANES == 0, "whole vectors");
    floats totals[PARTS] = {0};
    ints summed[PARTS];
    for (int i = 0; i < TOTALS; i++)
        summed[i / LANES][i % LANES] = -(i < SUMS), walk->after[0][i] = 0;
    for (int first = 0; first < walk->near.count; first += LANES) {
        words terms[TOTALS];
        find_terms(&walk->near, first, terms);
        for (size_t part = 0; part < PARTS; part++) {
            words *by_neighbour = terms + part * LANES;
            lanes_transpose(by_neighbour);
            for (int i = 0; i < LANES; i++) {
                totals[part] = (floats)where(summed[part], totals[part]) + (floats)by_neighbour[i];
                ((floats *)walk->after[first + i + 1])[part] = totals[part];
            }
        }
    }
}

/* A stop is made as a measure first reaches its limit, or else at the walk's end. The last stop
 * is at the last identical neighbour. */
static const struct {
    enum sum measure; /* THETA stands for the sum of both distances */
    float limit;
} STOPS[WALK_STOPS] = {
    {THETA, 0.6F},        {THETA, 2},     {THETA, 6},     {THETA, 18},     {THETA, INFINITY},
    {CONFLICTS, 1},       {CONFLICTS, 3}, {CONFLICTS, 9}, {CONFLICTS, 27}, {CONFLICT_WEIGHT, 0.3F},
    {CONFLICT_WEIGHT, 2}, {IDENTICAL, 0}};

/* The binary searches advance together, so that none waits for its own last load. */
static void find_stops(const struct walk *walk, const float *stops[WALK_STOPS])
{
    int at[WALK_STOPS] = {0}, count = walk->near.count;
    for (int stride = WALK_SITES / 2; stride; stride /= 2)
#pragma GCC unroll 12
        for (int stop = 0; stop < WALK_STOPS; stop++) {
            const float *totals = walk->after[MIN(at[stop] + stride, count)];
            enum sum measure = STOPS[stop].measure;
            float limit = measure == IDENTICAL ? walk->after[count][measure] : STOPS[stop].limit;
            float reached = measure == THETA ? totals[THETA] + totals[RHO] : totals[measure];
            at[stop] += stride & -(reached < limit);
        }
    for (int stop = 0; stop < WALK_STOPS; stop++)
        stops[stop] = walk->after[MIN(at[stop] + 1, count)];
    if (walk->after[count][IDENTICAL] == 0) stops[WALK_STOPS - 1] = walk->after[0];
}

void ISA_NAME(surroundings)(const struct columns *columns, uint32_t site, bool flipped,
                            float features[SURROUNDINGS])
{
    enum { LOGGED = WALK_STOPS * STOP_FEATURES };
    const float least_sum = 0.25F, least_distance = 0.03F;
    struct walk left, right;
    find_neighbours(&left.near, columns, site, flipped, -1);
    find_neighbours(&right.near, columns, site, flipped, 1);
    add_up(&left);
    add_up(&right);
    const float *left_stops[WALK_STOPS], *right_stops[WALK_STOPS];
    find_stops(&left, left_stops);
    find_stops(&right, right_stops);
    float plain[LOGGED], *next = plain;
    for (int stop = 0; stop < WALK_STOPS; stop++) {
        const float *l = left_stops[stop], *r = right_stops[stop];
        for (int i = 0; i < SUMS; i++) *next++ = least_sum + MAX(l[i] + r[i], 0);
        for (int i = SUMS; i < TOTALS; i++) {
            *next++ = least_distance + l[i] + r[i];
            *next++ = least_distance + MIN(l[i], r[i]);
        }
    }
    for (int i = 0; i < LOGGED; i += LANES) {
        int at = MIN(i, LOGGED - LANES);
        *(floats *)(features + at) = lanes_log(*(floats *)(plain + at));
    }
    float passed = (float)(left.near.count + right.near.count);
    features[LOGGED] = passed / (2 * WALK_SITES);
    features[LOGGED + 1] = (float)(left.near.polarised + right.near.polarised) / MAX(passed, 1);
}
