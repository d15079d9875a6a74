#include "chunking/contig_buffer.h"

#include <string.h>

struct contig_buffer *buffer_new(const char *contig, const struct intervals *targets,
                                 uint32_t samples)
{
    struct contig_buffer *buffer = NEW(struct contig_buffer, 1);
    buffer->contig = contig;
    buffer->has_regions = targets;
    if (targets)
        buffer->targets = intervals_inside(targets, WHOLE_CONTIG);
    else
        intervals_add(&buffer->targets, WHOLE_CONTIG);
    buffer->cut = buffer->targets.items[0].start;
    buffer->haplotypes = 2 * samples;
    buffer->genotypes = buffer->indels = genotypes_for(buffer->haplotypes);
    ploidy_init(&buffer->ploidy, samples);
    return buffer;
}

void buffer_free(struct contig_buffer *buffer)
{
    if (!buffer) return;
    intervals_free(&buffer->targets);
    coverage_free(&buffer->coverage);
    ploidy_free(&buffer->ploidy);
    genotypes_free(&buffer->genotypes);
    genotypes_free(&buffer->indels);
    FREE_ALL(buffer->sites, buffer->dosages, buffer->variants, buffer->text.data, buffer);
}

void buffer_add_site(struct contig_buffer *buffer, struct site site, const uint64_t *carriers,
                     const uint64_t *missing, const uint8_t *dosages)
{
    if (buffer->site_count == buffer->site_capacity) {
        RESERVE(buffer->sites, buffer->site_capacity, (size_t)buffer->site_count + 1);
        if (dosages)
            buffer->dosages = xrealloc(buffer->dosages, buffer->site_capacity, buffer->haplotypes);
    }
    if (!buffer->span.end) buffer->span = (struct interval){site.position, site.position + 1};
    buffer->span.end = site.position + 1;

    size_t index = buffer->site_count++;
    buffer->sites[index] = site;
    genotypes_add(&buffer->genotypes, carriers, site.count, missing);
    if (dosages) memcpy(buffer->dosages + index * buffer->haplotypes, dosages, buffer->haplotypes);
}

uint32_t buffer_indels_before(const struct contig_buffer *buffer, uint32_t variant)
{
    uint32_t count = 0;
    for (uint32_t v = 0; buffer->indels.count && v < variant; v++)
        count += is_dated_indel(&buffer->variants[v]);
    return count;
}

struct interval buffer_reach(const struct contig_buffer *buffer, uint32_t first, uint32_t end)
{
    if (first == end) return (struct interval){0};
    struct interval extent = buffer_extent(buffer);
    bool last = end == buffer->site_count && buffer->ended;
    return (struct interval){first == 0 && buffer->from_start ? extent.start
                                                              : buffer->sites[first].position,
                             last ? extent.end : buffer->sites[end - 1].position + 1};
}

uint32_t buffer_add_text(struct contig_buffer *buffer, const char *text)
{
    uint32_t offset = (uint32_t)buffer->text.size;
    bytes_append(&buffer->text, text, strlen(text) + 1);
    return offset;
}

static void shift(void *array, size_t size, size_t dropped, size_t left)
{
    if (array) memmove(array, (char *)array + dropped * size, left * size);
}

void buffer_drop(struct contig_buffer *buffer, uint32_t kept)
{
    uint32_t sites = buffer_site_from(buffer, buffer->cut);
    sites -= MIN(sites, kept);
    if (sites <= buffer->site_count / 16) return;
    size_t left = buffer->site_count -= sites;
    shift(buffer->sites, sizeof *buffer->sites, sites, left);
    genotypes_drop(&buffer->genotypes, sites);
    shift(buffer->dosages, buffer->haplotypes, sites, left);
    ploidy_forget_before(&buffer->ploidy, buffer->sites[0].position);
    coverage_forget_before(&buffer->coverage, buffer->sites[0].position);
    buffer->from_start = false;

    uint32_t variants = buffer_variant_from(buffer, buffer->cut);
    uint32_t text = buffer_text_from(buffer, variants);
    genotypes_drop(&buffer->indels, buffer_indels_before(buffer, variants));
    shift(buffer->variants, sizeof *buffer->variants, variants, buffer->variant_count -= variants);
    shift(buffer->text.data, 1, text, buffer->text.size -= text);
    for (uint32_t v = 0; v < buffer->variant_count; v++)
        variant_rebase(&buffer->variants[v], sites, text);
}
