#include "tmrca/gamma/linkage.h"

/* Keeps a conflict across a flat stretch of the map finite. */
static const double LEAST_RHO = 0.02;

/* Haplotypes called at both sites, by which of the two they carry. */
struct gametes {
    int32_t both, first, second, neither;
};

static inline struct gametes count_gametes(const struct columns *columns, uint32_t s, uint32_t t)
{
    size_t words = columns->words;
    const uint64_t *a = columns->carriers + s * words, *b = columns->carriers + t * words;
    int32_t both = 0, called = (int32_t)columns->present;
    int32_t in_a = (int32_t)columns->sites[s].count, in_b = (int32_t)columns->sites[t].count;
    for (size_t w = 0; w < words; w++) both += __builtin_popcountll(a[w] & b[w]);
    for (size_t w = 0; columns->missing && w < words; w++) {
        uint64_t missing = columns->missing[s * words + w] | columns->missing[t * words + w];
        in_a -= __builtin_popcountll(a[w] & missing);
        in_b -= __builtin_popcountll(b[w] & missing);
        called -= __builtin_popcountll(missing);
    }
    return (struct gametes){both, in_a - both, in_b - both, called - in_a - in_b + both};
}

static inline void compare(const struct columns *columns, uint32_t s, uint32_t t, float nearness,
                           struct linkage *sites)
{
    struct gametes g = count_gametes(columns, s, t);
    struct linkage *a = &sites[s], *b = &sites[t];
    if (!g.both && g.neither) return;
    int32_t rarest = MIN(MIN(g.both, g.neither), MIN(g.first, g.second));
    if (rarest <= 0) {
        float twins = (float)(!(g.first | g.second) | !g.both);
        float holds = (float)(g.first && !g.second), held = (float)(g.second && !g.first);
        a->twins += twins, a->inside += holds, a->outside += held;
        b->twins += twins, b->inside += held, b->outside += holds;
        return;
    }
    float weight = nearness * (float)rarest / (float)columns->present;
    a->conflicts++, a->near_conflicts += weight;
    b->conflicts++, b->near_conflicts += weight;
    /* Left as differences, for the running sum below. */
    double density = 1 / (columns->places[t].rho - columns->places[s].rho + LEAST_RHO);
    a[1].breaks += nearness * density, a[1].broad_breaks += weight * density;
    b[1].breaks -= nearness * density, b[1].broad_breaks -= weight * density;
}

void ISA_NAME(linkage_find)(const struct columns *columns, uint32_t site_count,
                            struct linkage *sites)
{
    for (uint32_t i = 0; i < columns->shared_count; i++)
        for (uint32_t d = 1; d <= LINKAGE_REACH && i + d < columns->shared_count; d++)
            compare(columns, columns->shared[i], columns->shared[i + d], 1.0F / (float)d, sites);
    for (uint32_t s = 1; s <= site_count; s++) {
        sites[s].breaks += sites[s - 1].breaks;
        sites[s].broad_breaks += sites[s - 1].broad_breaks;
    }
}
