#include "analysis/ages/surroundings.h"

#include <stdlib.h>

static uint32_t *by_halves(const struct neighbourhood *shared, const uint32_t *sites,
                           const uint64_t *rows)
{
    enum { BAND = 64 };
    const struct columns *columns = shared->columns;
    uint32_t *halves = NEW(uint32_t, 2 * columns->words * shared->length);
    for (size_t band = 0; band < shared->sites; band += BAND)
        for (size_t w = 0; w < columns->words; w++) {
            uint32_t *low = halves + 2 * w * shared->length + WALK_SITES;
            for (size_t i = band; i < MIN(band + BAND, shared->sites); i++) {
                uint64_t word = rows[columns->genotypes->starts[sites[i]].row * columns->words + w];
                low[i] = (uint32_t)word;
                low[shared->length + i] = (uint32_t)(word >> 32);
            }
        }
    return halves;
}

void neighbourhood_init(struct neighbourhood *shared, const struct columns *columns)
{
    const struct genotypes *genotypes = columns->genotypes;
    uint32_t *sites = NEW(uint32_t, columns->shared_count), count = 0;
    uint32_t *before = NEW(uint32_t, (size_t)genotypes->count + 1);
    for (uint32_t s = 0, i = 0; s < genotypes->count; before[++s] = count)
        if (i < columns->shared_count && columns->shared[i] == s) {
            sites[count] = columns->shared[i++];
            count += genotypes->starts[s].row != genotypes->starts[s + 1].row;
        }
    size_t length = (size_t)count + WALK_SITES + WALK_SITES;
    *shared = (struct neighbourhood){.columns = columns,
                                     .sites = count,
                                     .length = length,
                                     .before = before,
                                     .count = NEW(int32_t, length),
                                     .uncalled = NEW(int32_t, length),
                                     .polarised = NEW(int32_t, length),
                                     .theta = NEW(double, length),
                                     .rho = NEW(double, length)};
    for (size_t i = 0, at = WALK_SITES; i < count; i++, at++) {
        const struct site *site = &columns->sites[sites[i]];
        shared->count[at] = (int32_t)site->count;
        shared->uncalled[at] = (int32_t)columns->present - (int32_t)site->called;
        shared->polarised[at] = -(site->polarity != POLARITY_UNKNOWN);
        shared->theta[at] = columns->places[sites[i]].theta;
        shared->rho[at] = columns->places[sites[i]].rho;
    }
    shared->carriers = by_halves(shared, sites, genotypes->carriers);
    if (genotypes->missing) shared->missing = by_halves(shared, sites, genotypes->missing);
    free(sites);
}

void neighbourhood_free(struct neighbourhood *shared)
{
    FREE_ALL(shared->before, shared->count, shared->uncalled, shared->polarised, shared->theta,
             shared->rho, shared->carriers, shared->missing);
    *shared = (struct neighbourhood){0};
}
