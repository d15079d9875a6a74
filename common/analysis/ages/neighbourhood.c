#include "analysis/ages/surroundings.h"

static uint32_t *by_halves(const struct neighbourhood *shared, const uint64_t *plane)
{
    enum { BAND = 64 };
    const struct columns *columns = shared->columns;
    uint32_t *halves = NEW(uint32_t, 2 * columns->words * shared->length);
    for (size_t band = 0; band < columns->shared_count; band += BAND)
        for (size_t w = 0; w < columns->words; w++) {
            uint32_t *low = halves + 2 * w * shared->length + WALK_SITES;
            for (size_t i = band; i < MIN(band + BAND, columns->shared_count); i++) {
                uint64_t word = plane[columns->shared[i] * columns->words + w];
                low[i] = (uint32_t)word;
                low[shared->length + i] = (uint32_t)(word >> 32);
            }
        }
    return halves;
}

void neighbourhood_init(struct neighbourhood *shared, const struct columns *columns)
{
    size_t length = (size_t)columns->shared_count + WALK_SITES + WALK_SITES;
    *shared = (struct neighbourhood){.columns = columns,
                                     .length = length,
                                     .count = NEW(int32_t, length),
                                     .uncalled = NEW(int32_t, length),
                                     .polarised = NEW(int32_t, length),
                                     .theta = NEW(double, length),
                                     .rho = NEW(double, length)};
    for (size_t i = 0, at = WALK_SITES; i < columns->shared_count; i++, at++) {
        const struct site *site = &columns->sites[columns->shared[i]];
        shared->count[at] = (int32_t)site->count;
        shared->uncalled[at] = (int32_t)columns->present - (int32_t)site->called;
        shared->polarised[at] = -(site->polarity != POLARITY_UNKNOWN);
        shared->theta[at] = columns->places[columns->shared[i]].theta;
        shared->rho[at] = columns->places[columns->shared[i]].rho;
    }
    shared->carriers = by_halves(shared, columns->carriers);
    if (columns->missing) shared->missing = by_halves(shared, columns->missing);
}

void neighbourhood_free(struct neighbourhood *shared)
{
    FREE_ALL(shared->count, shared->uncalled, shared->polarised, shared->theta, shared->rho,
             shared->carriers, shared->missing);
    *shared = (struct neighbourhood){0};
}
