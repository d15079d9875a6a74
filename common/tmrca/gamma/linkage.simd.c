#include "tmrca/gamma/linkage.h"

#include "popgen/gametes.h"

/* Keeps a conflict across a flat stretch of the map finite. */
static const double LEAST_RHO = 0.02;

static inline void compare(const struct columns *columns, uint32_t s, uint32_t t, float nearness,
                           struct linkage *sites)
{
    struct gametes g = count_gametes(genotypes_allele(columns->genotypes, s),
                                     genotypes_allele(columns->genotypes, t), columns->words,
                                     (int32_t)columns->sites[s].count,
                                     (int32_t)columns->sites[t].count, (int32_t)columns->present);
    struct linkage *a = &sites[s], *b = &sites[t];
    if (!g.both && g.neither) return;
    int32_t rarest = gametes_rarest(g);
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
