#include "popgen/columns.h"

#include "base/bits.h"
#include "popgen/history.h"

static void place_sites(struct place *places, const struct header *header,
                        const struct chunk *chunk)
{
    int64_t callable = 0;
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        int64_t position = chunk->sites[s].position;
        if (s)
            callable +=
                chunk_callable_bp(chunk, (struct interval){chunk->sites[s - 1].position, position});
        places[s].theta = header_theta(header) * (double)callable;
        places[s].rho = population_scaled(header->ne, chunk_morgans(chunk, position));
    }
}

void columns_init(struct columns *columns, const struct header *header, const struct chunk *chunk)
{
    uint32_t haplotypes = header_haplotypes(header), sites = chunk->site_count;
    size_t words = words_for(haplotypes);
    *columns = (struct columns){
        .sites = chunk->sites,
        .words = words,
        .carriers = bits_transposed(chunk->carriers, haplotypes, sites, words),
        .missing =
            chunk->missing ? bits_transposed(chunk->missing, haplotypes, sites, words) : NULL,
        .everyone = NEW(uint64_t, words),
        .places = NEW(struct place, sites),
        .shared = NEW(uint32_t, sites),
        .shared_before = NEW(uint32_t, sites),
    };
    for (uint32_t h = 0; h < haplotypes; h++) {
        columns->present += chunk->present[h] != 0;
        columns->everyone[h / 64] |= (uint64_t)(chunk->present[h] != 0) << h % 64;
    }
    place_sites(columns->places, header, chunk);
    for (uint32_t s = 0; s < sites; s++) {
        columns->shared_before[s] = columns->shared_count;
        if (chunk->sites[s].count > 1 && chunk->sites[s].count < chunk->sites[s].called)
            columns->shared[columns->shared_count++] = s;
    }
}

void columns_free(struct columns *columns)
{
    FREE_ALL(columns->carriers, columns->missing, columns->everyone, columns->places,
             columns->shared, columns->shared_before);
    *columns = (struct columns){0};
}
