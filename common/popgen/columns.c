#include "popgen/columns.h"

#include "base/bits.h"
#include "popgen/history.h"

static void place_sites(struct place *places, const struct header *header,
                        const struct chunk *chunk)
{
    double mutable_bp = 0, theta = header_theta(header);
    struct map_cursor map = {chunk->knots, chunk->knot_count, 0};
    bool plain = chunk->callable_count == 1 && !chunk->mutability_count;
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        struct interval since = {chunk->sites[s - (s > 0)].position, chunk->sites[s].position};
        if (plain) since = interval_overlap(since, *chunk->callable);
        mutable_bp +=
            plain ? (double)MAX(since.end - since.start, 0) : chunk_mutable_bp(chunk, since);
        places[s].theta = theta * mutable_bp;
        places[s].rho =
            population_scaled(header->ne, morgans_ahead(&map, chunk->sites[s].position));
    }
}

void columns_init_sparse(struct columns *columns, const struct header *header,
                         const struct chunk *chunk)
{
    uint32_t haplotypes = header_haplotypes(header), sites = chunk->site_count;
    size_t words = words_for(haplotypes);
    *columns = (struct columns){
        .sites = chunk->sites,
        .words = words,
        .genotypes = &chunk->genotypes,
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

void columns_init(struct columns *columns, const struct header *header, const struct chunk *chunk)
{
    columns_init_sparse(columns, header, chunk);
    size_t words = columns->words;
    columns->carriers = xrealloc(NULL, chunk->site_count * words, sizeof(uint64_t));
    if (chunk->genotypes.missing) columns->missing = NEW(uint64_t, chunk->site_count * words);
    for (uint32_t s = 0; s < chunk->site_count; s++)
        genotypes_copy_rows(&chunk->genotypes, s, columns->carriers + s * words,
                            columns->missing ? columns->missing + s * words : NULL);
}

void columns_free(struct columns *columns)
{
    FREE_ALL(columns->carriers, columns->missing, columns->everyone, columns->places,
             columns->shared, columns->shared_before);
    *columns = (struct columns){0};
}
