#include "stream/chunk.h"

#include <stdio.h>

void chunk_free(struct chunk *chunk)
{
    FREE_ALL(chunk->contig, chunk->knots, chunk->mutability, chunk->callable, chunk->sample_gaps,
             chunk->sites, chunk->points, chunk->variants, chunk->text, chunk->present,
             chunk->missing, chunk->carriers, chunk->dosages, chunk->rows, chunk->extra.data,
             chunk->summary.data);
    genotypes_free(&chunk->genotypes);
    genotypes_free(&chunk->indels);
    *chunk = (struct chunk){0};
}

void chunk_expand(struct chunk *chunk)
{
    FREE_ALL(chunk->carriers, chunk->missing);
    chunk->carriers = genotypes_carrier_plane(&chunk->genotypes);
    chunk->missing = genotypes_missing_plane(&chunk->genotypes);
}

void chunk_condense(struct chunk *chunk, uint32_t haplotypes)
{
    genotypes_free(&chunk->genotypes);
    chunk->genotypes =
        genotypes_from_planes(chunk->carriers, chunk->missing, haplotypes, chunk->site_count);
}

void chunk_row_per_point(struct chunk *chunk)
{
    chunk->rows = xrealloc(chunk->rows, chunk->point_count, sizeof *chunk->rows);
    chunk->row_count = chunk->point_count;
    for (uint32_t p = 0; p < chunk->point_count; p++) chunk->rows[p] = p;
}

double chunk_mutable_bp(const struct chunk *chunk, struct interval where)
{
    if (!chunk->mutability_count) return (double)chunk_callable_bp(chunk, where);
    double sum = 0;
    uint32_t i = FIRST_FROM(chunk->callable, chunk->callable_count, where.start);
    for (i -= i > 0; i < chunk->callable_count && chunk->callable[i].start < where.end; i++) {
        struct interval part = interval_overlap(chunk->callable[i], where);
        if (part.start < part.end)
            sum += morgans_at(chunk->mutability, chunk->mutability_count, part.end) -
                   morgans_at(chunk->mutability, chunk->mutability_count, part.start);
    }
    return sum;
}

void report_chunk_progress(const struct chunk *chunk, uint64_t pairs_done)
{
    if (pairs_done >= chunk->pair_count) return;
    char label[64];
    snprintf(label, sizeof label, "%.20s:%lld", chunk->contig, (long long)chunk->core.start + 1);
    report_progress(label, (double)pairs_done / (double)chunk->pair_count);
}
