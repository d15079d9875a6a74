#include "ages/surroundings.h"

#include <math.h>
#include <string.h>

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

static int count_both(const uint64_t *a, const uint64_t *b, size_t words)
{
    int count = 0;
    for (size_t w = 0; w < words; w++) count += __builtin_popcountll(a[w] & b[w]);
    return count;
}

static struct overlap overlap_of(const struct columns *columns, uint32_t site, uint32_t other,
                                 bool flipped)
{
    size_t words = columns->words;
    const uint64_t *own = columns->carriers + site * words;
    const uint64_t *theirs = columns->carriers + other * words;
    int both = count_both(own, theirs, words), called = (int)columns->sites[site].called;
    int count = (int)columns->sites[site].count, their_count = (int)columns->sites[other].count;
    if (columns->missing) {
        const uint64_t *own_gaps = columns->missing + site * words;
        const uint64_t *their_gaps = columns->missing + other * words;
        count -= count_both(own, their_gaps, words);
        their_count -= count_both(theirs, own_gaps, words);
        called += count_both(own_gaps, their_gaps, words) -
                  ((int)columns->present - (int)columns->sites[other].called);
    }
    if (flipped) return (struct overlap){called - count, count, their_count - both, both};
    return (struct overlap){count, called - count, both, their_count - both};
}

/* With both ancestral alleles known three gametes conflict; otherwise it takes four. */
static void add_neighbour(float sums[TOTALS], struct overlap o, bool rooted)
{
    if (o.inside <= 0 || o.outside <= 0) return;
    int in = o.carriers_inside, out = o.carriers_outside;
    int rest_in = o.inside - in, rest_out = o.outside - out;
    float a = (float)in / (float)o.inside, b = (float)out / (float)o.outside;
    float jaccard = (float)in / (float)(o.inside + out), square = jaccard * jaccard;
    sums[DIVERSITY_INSIDE] += a * (1 - a);
    sums[DIVERSITY_OUTSIDE] += b * (1 - b);
    sums[DIVERGENCE] += (a - b) * (a - b);
    sums[ALIKE] += square * square;
    if (!in) {
        if (rest_out)
            sums[ONLY_OUTSIDE] += b;
        else
            sums[COMPLEMENTARY]++;
    } else if (!out && !rest_in) {
        sums[IDENTICAL]++;
    } else if (!out) {
        sums[ONLY_INSIDE] += a;
        sums[MOST_OF_INSIDE] += a * a * a;
    } else if (!rest_in) {
        sums[ALL_INSIDE] += 1 - b;
        sums[LITTLE_BEYOND_INSIDE] += jaccard;
    } else if (!rest_out && !rooted) {
        sums[ALL_OUTSIDE] += 1 - a;
    } else {
        int rarest = MIN(MIN(in, rest_in), rooted ? out : MIN(out, rest_out));
        sums[CONFLICTS]++;
        sums[CONFLICT_WEIGHT] += (float)rarest / (float)MIN(o.inside, o.outside);
        if (!rest_out) sums[ALL_OUTSIDE] += 1 - a;
    }
}

/* A series of stops, each made as a measure first reaches its limit, or else at the walk's end. */
enum { BY_DISTANCE, BY_CONFLICTS, BY_WEIGHT, SERIES, LAST_IDENTICAL = WALK_STOPS - 1 };
static const int SERIES_START[SERIES + 1] = {0, 5, 9, LAST_IDENTICAL};
static const float LIMITS[LAST_IDENTICAL] = {0.6F, 2, 6, 18, INFINITY, 1, 3, 9, 27, 0.3F, 2};

struct walk {
    float stops[WALK_STOPS][TOTALS];
    int passed, polarised;
};

static void walk_from(struct walk *walk, const struct columns *columns, uint32_t site, bool flipped,
                      int64_t step)
{
    int64_t at = columns->shared_before[site];
    if (step < 0 || (at < columns->shared_count && columns->shared[at] == site)) at += step;
    const struct place *origin = &columns->places[site];
    int next[SERIES] = {SERIES_START[0], SERIES_START[1], SERIES_START[2]};
    float sums[TOTALS] = {0};
    for (; walk->passed < WALK_SITES && at >= 0 && at < columns->shared_count; at += step) {
        uint32_t other = columns->shared[at];
        bool polarised = columns->sites[other].polarity != POLARITY_UNKNOWN;
        float identical = sums[IDENTICAL];
        add_neighbour(sums, overlap_of(columns, site, other, flipped),
                      polarised && columns->sites[site].polarity != POLARITY_UNKNOWN);
        sums[THETA] = (float)fabs(columns->places[other].theta - origin->theta);
        sums[RHO] = (float)fabs(columns->places[other].rho - origin->rho);
        walk->passed++;
        walk->polarised += polarised;

        float measures[SERIES] = {sums[THETA] + sums[RHO], sums[CONFLICTS], sums[CONFLICT_WEIGHT]};
        for (int s = 0; s < SERIES; s++)
            while (next[s] < SERIES_START[s + 1] && measures[s] >= LIMITS[next[s]])
                memcpy(walk->stops[next[s]++], sums, sizeof sums);
        if (sums[IDENTICAL] > identical) memcpy(walk->stops[LAST_IDENTICAL], sums, sizeof sums);
    }
    for (int s = 0; s < SERIES; s++)
        while (next[s] < SERIES_START[s + 1]) memcpy(walk->stops[next[s]++], sums, sizeof sums);
}

void ISA_NAME(surroundings)(const struct columns *columns, uint32_t site, bool flipped,
                            float features[SURROUNDINGS])
{
    const float least_sum = 0.25F, least_distance = 0.03F;
    struct walk left = {0}, right = {0};
    walk_from(&left, columns, site, flipped, -1);
    walk_from(&right, columns, site, flipped, 1);
    for (int stop = 0; stop < WALK_STOPS; stop++) {
        const float *l = left.stops[stop], *r = right.stops[stop];
        for (int i = 0; i < SUMS; i++) *features++ = logf(least_sum + fmaxf(l[i] + r[i], 0));
        for (int i = SUMS; i < TOTALS; i++) {
            *features++ = logf(least_distance + l[i] + r[i]);
            *features++ = logf(least_distance + MIN(l[i], r[i]));
        }
    }
    float passed = (float)(left.passed + right.passed);
    features[0] = passed / (2 * WALK_SITES);
    features[1] = (float)(left.polarised + right.polarised) / MAX(passed, 1);
}
