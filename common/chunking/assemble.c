#include "chunking/assemble.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

/* A new array with elements `first` up to `end` of `array`. */
#define SLICE(array, first, end) slice(array, first, end, sizeof *(array))
static void *slice(const void *array, size_t first, size_t end, size_t size)
{
    void *copy = xcalloc(end - first, size);
    return first < end ? memcpy(copy, (const char *)array + first * size, (end - first) * size)
                       : copy;
}

static struct knot *knots_over(const struct contig_map *map, struct interval reach, uint32_t *count)
{
    uint32_t first = FIRST_FROM(map->knots, map->count, reach.start + 1) - 1;
    uint32_t end = FIRST_FROM(map->knots, map->count, reach.end) + 1;
    *count = end - first;
    return SLICE(map->knots, first, end);
}

static void copy_maps(struct chunk *chunk, const struct contig_buffer *buffer, struct interval span)
{
    struct interval reach = chunk->core;
    if (chunk->site_count) {
        reach.start = MIN(reach.start, span.start);
        reach.end = MAX(reach.end, span.end);
    }
    chunk->knots = knots_over(buffer->map, reach, &chunk->knot_count);
    if (buffer->mutability)
        chunk->mutability = knots_over(buffer->mutability, reach, &chunk->mutability_count);
}

static void copy_variants(struct chunk *chunk, const struct contig_buffer *buffer,
                          uint32_t first_site)
{
    uint32_t first = buffer_variant_from(buffer, chunk->core.start);
    uint32_t end = buffer_variant_from(buffer, chunk->core.end);
    uint32_t text = buffer_text_from(buffer, first), text_end = buffer_text_from(buffer, end);
    chunk->variants = SLICE(buffer->variants, first, end);
    chunk->variant_count = end - first;
    chunk->text = SLICE(buffer->text.data, text, text_end);
    chunk->text_size = text_end - text;
    for (uint32_t v = 0; v < chunk->variant_count; v++) {
        variant_rebase(&chunk->variants[v], first_site, text);
        chunk->variants[v].point = NO_INDEX;
    }
}

static uint8_t *transposed_dosages(const uint8_t *rows, size_t sites, size_t haplotypes)
{
    enum { BAND = 64 };
    uint8_t *dosages = NEW(uint8_t, sites * haplotypes);
    for (size_t band = 0; band < sites; band += BAND)
        for (size_t h = 0; h < haplotypes; h++)
            for (size_t s = band; s < MIN(band + BAND, sites); s++)
                dosages[h * sites + s] = rows[s * haplotypes + h];
    return dosages;
}

/* A sample is unobserved where its coverage says so, and in flanks beyond a change in its ploidy.
 */
static void limit_samples(struct chunk *chunk, const struct contig_buffer *buffer,
                          const struct interval *extents, struct interval span)
{
    size_t capacity = 0;
    for (uint32_t s = 0; s < buffer->haplotypes / 2; s++) {
        struct intervals gaps = coverage_sample_gaps(&buffer->coverage, s, span);
        intervals_add(&gaps, (struct interval){span.start, extents[s].start});
        intervals_add(&gaps, (struct interval){extents[s].end, span.end});
        intervals_tidy(&gaps);
        for (uint32_t i = 0; i < gaps.count; i++)
            PUSH(chunk->sample_gaps, chunk->sample_gap_count, capacity,
                 (struct sample_gap){s, gaps.items[i]});
        intervals_free(&gaps);
    }
}

/* Copies alleles to a chunk, in which absent haplotypes have no bits. */
struct copier {
    const struct interval *extents; /* of each sample's ploidy */
    uint32_t samples;
    struct interval settled; /* in which `withheld` holds */
    uint64_t *present, *withheld, *row, *missing;
};

static struct copier copier_for(const struct chunk *chunk, const struct genotypes *genotypes,
                                const struct interval *extents)
{
    size_t words = genotypes->words;
    uint64_t *rows = NEW(uint64_t, 4 * words);
    for (size_t h = 0; h < genotypes->haplotypes; h++)
        if (chunk->present[h]) bits_set(rows, h);
    return (struct copier){extents,          genotypes->haplotypes / 2, {0}, rows, rows + words,
                           rows + 2 * words, rows + 3 * words};
}

static void find_withheld(struct copier *copier, int64_t position)
{
    memset(copier->withheld, 0, words_for(2 * (size_t)copier->samples) * sizeof(uint64_t));
    copier->settled = (struct interval){position, MOST_POSITION};
    for (size_t s = 0; s < copier->samples; s++) {
        struct interval extent = copier->extents[s];
        if (position < extent.start || position >= extent.end)
            copier->withheld[s / 32] |= (uint64_t)3 << 2 * s % 64;
        if (position < extent.end)
            copier->settled.end =
                MIN(copier->settled.end, position < extent.start ? extent.start : extent.end);
    }
}

static void copy_allele(struct copier *copier, struct genotypes *to, const struct genotypes *from,
                        uint32_t index, int64_t position)
{
    if (position < copier->settled.start || position >= copier->settled.end)
        find_withheld(copier, position);
    genotypes_copy_rows(from, index, copier->row, copier->missing);
    for (size_t w = 0; w < from->words; w++) {
        copier->missing[w] = (copier->missing[w] | copier->withheld[w]) & copier->present[w];
        copier->row[w] &= copier->present[w] & ~copier->missing[w];
    }
    genotypes_add(to, copier->row, bits_count(copier->row, from->words),
                  bits_any(copier->missing, from->words) ? copier->missing : NULL);
}

static void copy_sites(struct chunk *chunk, struct copier *copier,
                       const struct contig_buffer *buffer, uint32_t first)
{
    const struct genotypes *from = &buffer->genotypes;
    size_t sites = chunk->site_count;
    if (buffer->dosages)
        chunk->dosages = transposed_dosages(buffer->dosages + (size_t)first * from->haplotypes,
                                            sites, from->haplotypes);
    if (!from->missing) {
        chunk->genotypes = genotypes_slice(from, first, first + chunk->site_count);
        return;
    }
    for (uint32_t s = 0; s < sites; s++) {
        copy_allele(copier, &chunk->genotypes, from, first + s, chunk->sites[s].position);
        for (size_t w = 0; chunk->dosages && w < from->words; w++)
            EACH_BIT(h, copier->withheld[w], w) chunk->dosages[h * sites + s] = 0;
    }
}

static void copy_indels(struct chunk *chunk, struct copier *copier,
                        const struct contig_buffer *buffer)
{
    uint32_t first = buffer_variant_from(buffer, chunk->core.start);
    uint32_t index = buffer_indels_before(buffer, first);
    for (uint32_t v = 0; v < chunk->variant_count; v++) {
        if (is_dated_indel(&chunk->variants[v]))
            copy_allele(copier, &chunk->indels, &buffer->indels, index,
                        chunk->variants[v].position);
        index += is_dated_indel(&buffer->variants[first + v]);
    }
}

/* Returns the index of the point at `position`, which is no earlier than the last. */
static uint32_t add_point(struct chunk *chunk, size_t *capacity, int64_t position, uint32_t kind)
{
    if (!chunk->point_count || chunk->points[chunk->point_count - 1].position < position)
        PUSH(chunk->points, chunk->point_count, *capacity, (struct point){position, 0, NO_INDEX});
    chunk->points[chunk->point_count - 1].kinds |= kind;
    return chunk->point_count - 1;
}

/* Every site of the core has a variant, so variants stand for both. */
static void place_points(struct chunk *chunk, const struct contig_buffer *buffer,
                         struct interval observed, const struct core_rule *rule)
{
    const struct variant *buffered =
        buffer->variants + buffer_variant_from(buffer, chunk->core.start);
    size_t capacity = 0;
    int64_t stride = rule->stride;
    int64_t grid = stride ? (observed.start + stride) / stride * stride - 1 : MOST_POSITION;
    for (uint32_t v = 0; rule->at_sites && v < chunk->variant_count; v++) {
        struct variant *variant = &chunk->variants[v];
        for (; grid < MIN(variant->position + 1, observed.end); grid += stride)
            add_point(chunk, &capacity, grid, POINT_GRID);
        if (variant->status == VARIANT_USED)
            variant->point = add_point(chunk, &capacity, variant->position, POINT_SITE);
        else if ((variant->status == VARIANT_FIXED || is_dated_indel(&buffered[v])) &&
                 chunk->point_count < MOST_POINTS - 3 * MOST_CORE)
            variant->point = add_point(chunk, &capacity, variant->position, POINT_DATED);
    }
    for (; grid < observed.end; grid += stride) add_point(chunk, &capacity, grid, POINT_GRID);
}

static void link_points(struct chunk *chunk)
{
    uint32_t s = 0;
    for (uint32_t p = 0; p < chunk->point_count; p++) {
        struct point *point = &chunk->points[p];
        for (; s < chunk->site_count && chunk->sites[s].position <= point->position; s++) {
            if (chunk->sites[s].position < point->position) continue;
            chunk->sites[s].point = p;
            point->site = MIN(point->site, s);
        }
    }
    for (uint32_t v = 0; v < chunk->variant_count; v++)
        if (chunk->variants[v].site != NO_INDEX)
            chunk->variants[v].point = chunk->sites[chunk->variants[v].site].point;
}

void assemble_chunk(struct chunk *chunk, const struct contig_buffer *buffer, const struct cut *cut,
                    const struct core_rule *rule)
{
    chunk->contig = xstrdup(buffer->contig);
    chunk->core = cut->core;
    chunk->frame = cut->frame;
    chunk->genotypes = chunk->indels = genotypes_for(buffer->haplotypes);
    chunk->sites = SLICE(buffer->sites, cut->first_site, cut->end_site);
    chunk->site_count = cut->end_site - cut->first_site;
    struct interval span = buffer_reach(buffer, cut->first_site, cut->end_site);
    struct intervals observed = coverage_observed(&buffer->coverage, span);
    chunk->callable = observed.items;
    chunk->callable_count = observed.count;
    chunk->present = NEW(uint8_t, buffer->haplotypes);
    ploidy_present(&buffer->ploidy, cut->core.start, chunk->present);
    copy_maps(chunk, buffer, span);
    copy_variants(chunk, buffer, cut->first_site);
    if (!chunk->site_count) return;
    place_points(chunk, buffer, interval_overlap(cut->core, span), rule);
    link_points(chunk);
    struct interval *extents = ploidy_extents(&buffer->ploidy, chunk->core.start);
    limit_samples(chunk, buffer, extents, span);
    struct copier copier = copier_for(chunk, &buffer->genotypes, extents);
    copy_sites(chunk, &copier, buffer, cut->first_site);
    copy_indels(chunk, &copier, buffer);
    FREE_ALL(copier.present, extents);
}
