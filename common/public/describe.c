/* The header and the current chunk, as coalpipe.h shows them: the core, without its flanks. */
#include "public/handle.h"

void describe_header(struct coalpipe_stream *stream)
{
    const struct header *header = stream->merge.header;
    unsigned values = COALPIPE_MEAN | (header->planes & PLANE_SHAPE ? COALPIPE_SHAPE : 0) |
                      (header->planes & PLANE_BREAKPOINT ? COALPIPE_BREAKPOINT : 0);
    stream->haplotypes = header_haplotype_names(header);
    stream->header = (struct coalpipe_header){
        .method = header->method,
        .values = header->content == CONTENT_TMRCAS ? values_implied(values) : 0,
        .mu = header->mu,
        .ne = header->ne,
        .pair_choice = pair_choice_name(header->pair_choice),
        .haplotype_count = stream->haplotypes.count,
        .haplotypes = (const char *const *)stream->haplotypes.items,
    };
}

static size_t describe_sites(struct coalpipe_stream *stream, const struct chunk *chunk)
{
    uint32_t first = FIRST_FROM(chunk->sites, chunk->site_count, chunk->core.start);
    uint32_t end = FIRST_FROM(chunk->sites, chunk->site_count, chunk->core.end);
    stream->first_site = first;
    stream->sites = xrealloc(stream->sites, end - first, sizeof *stream->sites);
    for (uint32_t s = first; s < end; s++) {
        const struct site *site = &chunk->sites[s];
        bool derived = site->polarity != POLARITY_UNKNOWN;
        stream->sites[s - first] = (struct coalpipe_site){
            site->position, ".", ".", ".", derived, site->count, site->called};
    }
    for (uint32_t v = 0; v < chunk->variant_count; v++) {
        const struct variant *variant = &chunk->variants[v];
        if (variant->site < first || variant->site >= end) continue;
        struct coalpipe_site *site = &stream->sites[variant->site - first];
        site->id = chunk->text + variant->id;
        site->allele = chunk->text + variant->allele;
        site->other_allele = chunk->text + variant->base;
    }
    return end - first;
}

void describe_chunk(struct coalpipe_stream *stream)
{
    const struct chunk *chunk = &stream->merge.chunk;
    stream->points = xrealloc(stream->points, chunk->point_count, sizeof *stream->points);
    for (uint32_t p = 0; p < chunk->point_count; p++) {
        struct point point = chunk->points[p];
        stream->points[p] = (struct coalpipe_point){point.position, point.kinds & POINT_SITE,
                                                    point.kinds & POINT_GRID};
    }
    stream->chunk = (struct coalpipe_chunk){
        .contig = chunk->contig,
        .start = chunk->core.start,
        .end = chunk->core.end,
        .site_count = describe_sites(stream, chunk),
        .point_count = chunk->point_count,
        .pair_count = chunk->pair_count,
    };
}

const struct coalpipe_header *coalpipe_get_header(const struct coalpipe_stream *stream)
{
    return &stream->header;
}

static bool has_chunk(struct coalpipe_stream *stream)
{
    if (!stream->in_chunk && !stream->failed) handle_fail(stream, "there is no current chunk");
    return stream->in_chunk;
}

static bool has(struct coalpipe_stream *stream, const char *what, size_t index, size_t count)
{
    if (!has_chunk(stream)) return false;
    if (index >= count && !stream->failed)
        handle_fail(stream, "there is no %s %zu: there are %zu, from 0", what, index, count);
    return index < count;
}

const struct coalpipe_site *coalpipe_get_site(struct coalpipe_stream *stream, size_t site)
{
    return has(stream, "site", site, stream->chunk.site_count) ? &stream->sites[site] : NULL;
}

const struct coalpipe_point *coalpipe_get_point(struct coalpipe_stream *stream, size_t point)
{
    return has(stream, "point", point, stream->chunk.point_count) ? &stream->points[point] : NULL;
}

int coalpipe_get_allele(struct coalpipe_stream *stream, size_t site, size_t haplotype)
{
    const struct chunk *chunk = &stream->merge.chunk;
    if (!has(stream, "site", site, stream->chunk.site_count) ||
        !has(stream, "haplotype", haplotype, stream->header.haplotype_count) ||
        !chunk->present[haplotype])
        return -1;
    site += stream->first_site;
    if (chunk->missing && bit_at(chunk_bits(chunk, chunk->missing, (uint32_t)haplotype), site))
        return -1;
    return bit_at(chunk_bits(chunk, chunk->carriers, (uint32_t)haplotype), site);
}

int64_t coalpipe_callable_bp(struct coalpipe_stream *stream, int64_t start, int64_t end)
{
    if (!has_chunk(stream)) return -1;
    struct interval where = {MAX(start, stream->chunk.start), MIN(end, stream->chunk.end)};
    return where.start < where.end ? chunk_callable_bp(&stream->merge.chunk, where) : 0;
}
