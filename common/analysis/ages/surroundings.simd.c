#include "analysis/ages/surroundings.h"

#include <math.h>
#include <string.h>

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

/* The neighbours on one side, nearest first; those beyond `count` mean nothing. Of the haplotypes
 * called at both sites: how many are inside and outside, and the neighbour's carriers in each. */
struct neighbours {
    _Alignas(64) int32_t inside[WALK_SITES], outside[WALK_SITES];
    int32_t carriers_inside[WALK_SITES], carriers_outside[WALK_SITES], rooted[WALK_SITES];
    float theta[1 + WALK_SITES], rho[1 + WALK_SITES]; /* distances, after the target's own */
    int count, polarised;
};

/* For WALK_SITES shared sites from `run` in a plane, the haplotypes that they have in common with
 * an allele's carriers. Empty words cost next to nothing. */
static void count_common(int32_t *restrict counts, const struct neighbourhood *shared,
                         const uint32_t *run, struct allele allele)
{
    enum { VECTORS = WALK_SITES / LANES };
    ints sums[VECTORS] = {0};
    for (const uint32_t *h = allele.list; h != allele.list_end; h++) {
        const words *half = (const words *)(run + *h / 32 * shared->length);
#pragma GCC unroll 8
        for (int v = 0; v < VECTORS; v++) sums[v] += (ints)(half[v] >> *h % 32 & 1);
    }
    for (size_t half = 0; allele.row && half < 2 * shared->columns->words;
         half++, run += shared->length) {
        uint32_t own = (uint32_t)(allele.row[half / 2] >> half % 2 * 32);
        if (!own) continue;
#pragma GCC unroll 8
        for (int v = 0; v < VECTORS; v++)
            sums[v] += lanes_count_bits(((const words *)run)[v] & own);
    }
    memcpy(counts, sums, sizeof sums);
}

/* The shared sites from `first`, walked in the direction of `step`. */
INLINE void compare_run(struct neighbours *restrict near, const struct neighbourhood *shared,
                        const struct target *target, struct place origin, size_t first, int step)
{
    int32_t both[WALK_SITES], own_lost[WALK_SITES] = {0}, their_lost[WALK_SITES] = {0};
    int32_t neither[WALK_SITES] = {0}, known = 0;
    count_common(both, shared, shared->carriers + first, target->allele);
    struct allele own_gaps = {.row = target->allele.missing};
    if (own_gaps.row) count_common(their_lost, shared, shared->carriers + first, own_gaps);
    if (shared->missing) {
        count_common(own_lost, shared, shared->missing + first, target->allele);
        count_common(neither, shared, shared->missing + first, own_gaps);
    }
    const int32_t count = (int32_t)target_carriers(target), called = (int32_t)target->called;
    const int32_t rooted = -(target->polarity != POLARITY_UNKNOWN), gaps = shared->missing ? -1 : 0;
    const bool flipped = target->flipped;
    const int32_t *counts = shared->count + first, *uncalled = shared->uncalled + first;
    const int32_t *polarised = shared->polarised + first;
    const double *theta = shared->theta + first, *rho = shared->rho + first;
    for (int i = 0; i < WALK_SITES; i++) {
        int to = step > 0 ? i : WALK_SITES - 1 - i;
        int32_t with = count - own_lost[i];
        int32_t without = called + neither[i] - (uncalled[i] & gaps) - with;
        int32_t theirs_only = counts[i] - their_lost[i] - both[i];
        near->inside[to] = flipped ? without : with;
        near->outside[to] = flipped ? with : without;
        near->carriers_inside[to] = flipped ? theirs_only : both[i];
        near->carriers_outside[to] = flipped ? both[i] : theirs_only;
        near->rooted[to] = polarised[i] & rooted;
        near->theta[1 + to] = (float)fabs(theta[i] - origin.theta);
        near->rho[1 + to] = (float)fabs(rho[i] - origin.rho);
        known -= polarised[i];
    }
    near->polarised = known;
    near->theta[0] = near->rho[0] = 0;
}

static void find_neighbours(struct neighbours *restrict left, struct neighbours *restrict right,
                            const struct neighbourhood *shared, const struct target *target,
                            struct spot spot)
{
    size_t before = shared->before[spot.first], after = shared->before[spot.end];
    left->count = (int)MIN(before, WALK_SITES);
    right->count = (int)MIN(shared->sites - after, WALK_SITES);
    compare_run(left, shared, target, spot.place, before, -1);
    compare_run(right, shared, target, spot.place, WALK_SITES + after, 1);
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
    terms[THETA] = (words)(*(const floats *)(near->theta + first + 1) -
                           *(const floats *)(near->theta + first));
    terms[RHO] =
        (words)(*(const floats *)(near->rho + first + 1) - *(const floats *)(near->rho + first));
}

/* The totals after each number of neighbours. */
struct walk {
    _Alignas(64) float after[WALK_SITES + 1][TOTALS];
    struct neighbours near;
};

static void add_up(struct walk *walk)
{
    enum { PARTS = TOTALS / LANES };
    _Static_assert(TOTALS % LANES == 0 && WALK_SITES % LANES == 0, "whole vectors");
    floats totals[PARTS] = {0};
    memset(walk->after[0], 0, sizeof walk->after[0]);
    for (int first = 0; first < walk->near.count; first += LANES) {
        words terms[TOTALS];
        find_terms(&walk->near, first, terms);
        for (size_t part = 0; part < PARTS; part++) {
            words *by_neighbour = terms + part * LANES;
            lanes_transpose(by_neighbour);
#pragma GCC unroll 16
            for (int i = 0; i < LANES; i++) {
                totals[part] += (floats)by_neighbour[i];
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

void ISA_NAME(surroundings)(const struct neighbourhood *shared, const struct target *target,
                            struct spot spot, float features[SURROUNDINGS])
{
    enum { LOGGED = WALK_STOPS * STOP_FEATURES };
    const float least_sum = 0.25F, least_distance = 0.03F;
    struct walk left, right;
    find_neighbours(&left.near, &right.near, shared, target, spot);
    add_up(&left);
    add_up(&right);
    const float *left_stops[WALK_STOPS], *right_stops[WALK_STOPS];
    find_stops(&left, left_stops);
    find_stops(&right, right_stops);
    float plain[LOGGED], *next = plain;
    for (int stop = 0; stop < WALK_STOPS; stop++) {
        const float *l = left_stops[stop], *r = right_stops[stop];
        for (int i = 0; i < TOTALS; i += LANES) {
            floats both = *(const floats *)(l + i) + *(const floats *)(r + i);
            *(floats *)(next + i) = least_sum + lanes_max(both, splat(0));
        }
        next += SUMS;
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
