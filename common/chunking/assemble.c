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

static void copy_knots(struct chunk *chunk, const struct contig_map *map, struct interval span)
{
    struct interval reach = chunk->core;
    if (chunk->site_count) {
        reach.start = MIN(reach.start, span.start);
        reach.end = MAX(reach.end, span.end);
    }
    uint32_t first = FIRST_FROM(map->knots, map->count, reach.start + 1) - 1;
    uint32_t end = FIRST_FROM(map->knots, map->count, reach.end) + 1;
    chunk->knots = SLICE(map->knots, first, end);
    chunk->knot_count = end - first;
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
    for (uint32_t v = 0; v < chunk->variant_count; v++)
        variant_rebase(&chunk->variants[v], first_site, text);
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

static void copy_genotypes(struct chunk *chunk, const struct contig_buffer *buffer, size_t first)
{
    size_t sites = chunk->site_count, haplotypes = buffer->haplotypes;
    if (!sites) return;
    chunk->carriers = bits_transposed(buffer->carriers + first * buffer->words, sites, haplotypes,
                                      chunk_words(chunk));
    if (buffer->missing)
        chunk->missing = bits_transposed(buffer->missing + first * buffer->words, sites, haplotypes,
                                         chunk_words(chunk));
    if (buffer->dosages)
        chunk->dosages =
            transposed_dosages(buffer->dosages + first * haplotypes, sites, haplotypes);
}

/* Make a haplotype's calls at these sites missing. */
static void withhold(struct chunk *chunk, uint32_t haplotypes, size_t haplotype, size_t first,
                     size_t end)
{
    size_t words = chunk_words(chunk);
    if (first < end && !chunk->missing) chunk->missing = NEW(uint64_t, words * haplotypes);
    for (size_t s = first; s < end; s++) {
        chunk->missing[haplotype * words + s / 64] |= (uint64_t)1 << s % 64;
        chunk->carriers[haplotype * words + s / 64] &= ~((uint64_t)1 << s % 64);
        if (chunk->dosages) chunk->dosages[haplotype * chunk->site_count + s] = 0;
    }
}

/* A sample is unobserved where its coverage says so, and in flanks beyond a change in its ploidy.
 */
static void limit_samples(struct chunk *chunk, const struct contig_buffer *buffer,
                          struct interval span)
{
    struct interval *extents = ploidy_extents(&buffer->ploidy, chunk->core.start);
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
        if (extents[s].start <= span.start && extents[s].end >= span.end) continue;
        uint32_t first = FIRST_FROM(chunk->sites, chunk->site_count, extents[s].start);
        uint32_t end = FIRST_FROM(chunk->sites, chunk->site_count, extents[s].end);
        for (size_t h = 2 * (size_t)s; h < 2 * (size_t)s + 2; h++) {
            withhold(chunk, buffer->haplotypes, h, 0, first);
            withhold(chunk, buffer->haplotypes, h, end, chunk->site_count);
        }
    }
    free(extents);
}

/* Absent haplotypes have no bits, and a plane without any is left out. */
static void clear_absent(struct chunk *chunk, uint32_t haplotypes)
{
    size_t words = chunk_words(chunk), all = words * haplotypes;
    if (!chunk->missing) return;
    for (size_t h = 0; h < haplotypes; h++) {
        if (chunk->present[h]) continue;
        memset(chunk->missing + h * words, 0, words * sizeof *chunk->missing);
        memset(chunk->carriers + h * words, 0, words * sizeof *chunk->carriers);
    }
    if (bits_first(chunk->missing, all) < 64 * all) return;
    free(chunk->missing);
    chunk->missing = NULL;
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
static void place_points(struct chunk *chunk, struct interval observed,
                         const struct core_rule *rule)
{
    size_t capacity = 0;
    int64_t stride = rule->stride;
    int64_t grid = stride ? (observed.start + stride) / stride * stride - 1 : MOST_POSITION;
    for (uint32_t v = 0; rule->at_sites && v < chunk->variant_count; v++) {
        struct variant *variant = &chunk->variants[v];
        for (; grid < MIN(variant->position + 1, observed.end); grid += stride)
            add_point(chunk, &capacity, grid, POINT_GRID);
        if (variant->status == VARIANT_USED)
            variant->point = add_point(chunk, &capacity, variant->position, POINT_SITE);
        else if (variant->status == VARIANT_FIXED &&
                 chunk->point_count < MOST_POINTS - 3 * MOST_CORE)
            variant->point = add_point(chunk, &capacity, variant->position, POINT_FIXED);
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
    chunk->sites = SLICE(buffer->sites, cut->first_site, cut->end_site);
    chunk->site_count = cut->end_site - cut->first_site;
    struct interval span = buffer_reach(buffer, cut->first_site, cut->end_site);
    struct intervals observed = coverage_observed(&buffer->coverage, span);
    chunk->callable = observed.items;
    chunk->callable_count = observed.count;
    chunk->present = NEW(uint8_t, buffer->haplotypes);
    ploidy_present(&buffer->ploidy, cut->core.start, chunk->present);
    copy_knots(chunk, buffer->map, span);
    copy_variants(chunk, buffer, cut->first_site);
    if (!chunk->site_count) return;
    copy_genotypes(chunk, buffer, cut->first_site);
    limit_samples(chunk, buffer, span);
    clear_absent(chunk, buffer->haplotypes);
    place_points(chunk, interval_overlap(cut->core, span), rule);
    link_points(chunk);
}
