/* The checks that let every stage trust a chunk. */
#include "stream/chunk.h"

#define MOST_CALLS ((uint64_t)1 << 38)

static bool within(int64_t position, int64_t least, int64_t end)
{
    return position >= least && position < end;
}

static bool sound_interval(struct interval interval, int64_t least)
{
    return interval.start >= least && interval.start < interval.end &&
           interval.end <= MOST_POSITION;
}

static bool index_or_none(uint32_t index, uint32_t count)
{
    return index == NO_INDEX || index < count;
}

static bool sound_map(const struct knot *knots, uint32_t count)
{
    struct knot last = {-1, -1e6};
    for (uint32_t i = 0; i < count; last = knots[i++]) {
        struct knot knot = knots[i];
        if (!within(knot.position, last.position + 1, MOST_POSITION + 1)) return false;
        if (!(knot.morgans >= last.morgans && knot.morgans < 1e15)) return false;
    }
    return true;
}

static bool sound_masks(const struct chunk *chunk, const struct header *header)
{
    for (uint32_t i = 0; i < chunk->callable_count; i++)
        if (!sound_interval(chunk->callable[i], i ? chunk->callable[i - 1].end : 0)) return false;
    struct sample_gap last = {0};
    for (uint32_t i = 0; i < chunk->sample_gap_count; last = chunk->sample_gaps[i++]) {
        struct sample_gap gap = chunk->sample_gaps[i];
        if (gap.sample < last.sample || gap.sample >= header->samples.count) return false;
        if (!sound_interval(gap.where, gap.sample == last.sample ? last.where.end : 0))
            return false;
    }
    return true;
}

static bool sound_sites(const struct chunk *chunk, uint32_t haplotypes)
{
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        const struct site *site = &chunk->sites[s];
        if (!within(site->position, s ? site[-1].position : 0, MOST_POSITION) ||
            site->count > site->called || site->called > haplotypes ||
            site->polarity > POLARITY_HIGH || !index_or_none(site->point, chunk->point_count))
            return false;
    }
    return true;
}

static bool sound_genotypes(const struct chunk *chunk)
{
    uint32_t indels = 0;
    for (uint32_t v = 0; v < chunk->variant_count; v++)
        indels += is_dated_indel(&chunk->variants[v]);
    return chunk->genotypes.count == chunk->site_count && chunk->indels.count == indels &&
           genotypes_are_sound(&chunk->genotypes, chunk->present) &&
           genotypes_are_sound(&chunk->indels, chunk->present);
}

static bool sound_points(const struct chunk *chunk)
{
    for (uint32_t p = 0; p < chunk->point_count; p++) {
        const struct point *point = &chunk->points[p];
        int64_t least = p ? point[-1].position + 1 : chunk->core.start;
        if (!within(point->position, least, chunk->core.end) ||
            !index_or_none(point->site, chunk->site_count))
            return false;
    }
    return true;
}

static bool sound_variants(const struct chunk *chunk, uint32_t haplotypes)
{
    for (uint32_t i = 0; i < chunk->variant_count; i++) {
        const struct variant *v = &chunk->variants[i];
        if (!within(v->position, i ? v[-1].position : chunk->core.start, chunk->core.end) ||
            !index_or_none(v->site, chunk->site_count) ||
            !index_or_none(v->point, chunk->point_count) || v->count > v->called ||
            v->called > haplotypes || v->polarity > POLARITY_HIGH ||
            v->status >= VARIANT_STATUSES || (v->status == VARIANT_USED) != (v->site != NO_INDEX) ||
            MAX(MAX(v->id, v->ref), MAX(v->base, v->allele)) >= chunk->text_size)
            return false;
    }
    return !chunk->text_size || !chunk->text[chunk->text_size - 1];
}

/* Rows start at 0 and climb by at most one from point to point. */
static bool sound_rows(const struct chunk *chunk, const struct header *header)
{
    if (header->content != CONTENT_TMRCAS) return chunk->row_count == 0;
    if (!chunk->point_count) return chunk->row_count == 0;
    if (!chunk->rows || chunk->rows[0] != 0) return false;
    for (uint32_t p = 1; p < chunk->point_count; p++)
        if (chunk->rows[p] - chunk->rows[p - 1] > 1) return false;
    return chunk->row_count == chunk->rows[chunk->point_count - 1] + 1;
}

const char *chunk_fault(const struct chunk *chunk, const struct header *header)
{
    uint32_t haplotypes = header_haplotypes(header);
    if (chunk->site_count > MOST_SITES) return "over 1,048,576 sites in a chunk";
    if (chunk->point_count > MOST_POINTS) return "over 1,048,576 points in a chunk";
    if ((uint64_t)chunk->site_count * haplotypes > MOST_CALLS) return "over 2^38 calls in a chunk";
    if (!sound_interval(chunk->core, 0)) return "bad core";
    if (!chunk->knot_count || !sound_map(chunk->knots, chunk->knot_count)) return "bad genetic map";
    if (!sound_map(chunk->mutability, chunk->mutability_count)) return "bad mutation map";
    if (!sound_masks(chunk, header)) return "bad mask";
    if (!sound_sites(chunk, haplotypes)) return "bad site";
    if (!chunk->present || !sound_genotypes(chunk)) return "bad genotypes";
    if (!sound_points(chunk)) return "bad point";
    if (!sound_variants(chunk, haplotypes)) return "bad variant";
    if (!sound_rows(chunk, header)) return "bad rows";
    return NULL;
}
