#include "input/diversity.h"

void diversity_add(struct diversity *diversity, const struct chunk *chunk, struct interval where,
                   int64_t first)
{
    where.start = MAX(where.start, first + 1);
    diversity->bp += chunk_callable_bp(chunk, where);
    uint32_t others = 0; /* the carriers of earlier sites at the same position */
    uint32_t s = FIRST_FROM(chunk->sites, chunk->site_count, where.start);
    for (; s < chunk->site_count && chunk->sites[s].position < where.end; s++) {
        const struct site *site = &chunk->sites[s];
        others = s && site[-1].position == site->position ? others + site[-1].count : 0;
        double n = site->called;
        diversity->differences += 2.0 * site->count * (n - site->count - others) / (n * (n - 1));
    }
}
