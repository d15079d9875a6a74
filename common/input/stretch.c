#include "input/stretch.h"

#include <string.h>

#include "genotypes/bits.h"

struct stretch *stretch_new(const char *contig, const struct intervals *targets, uint32_t samples)
{
    struct stretch *stretch = NEW(struct stretch, 1);
    stretch->contig = contig;
    if (targets)
        stretch->targets = intervals_inside(targets, WHOLE_CONTIG);
    else
        intervals_add(&stretch->targets, WHOLE_CONTIG);
    stretch->cut = stretch->targets.items[0].start;
    stretch->haplotypes = 2 * samples;
    stretch->words = words_for(stretch->haplotypes);
    ploidy_init(&stretch->ploidy, samples);
    return stretch;
}

void stretch_free(struct stretch *stretch)
{
    if (!stretch) return;
    intervals_free(&stretch->targets);
    coverage_free(&stretch->coverage);
    ploidy_free(&stretch->ploidy);
    FREE_ALL(stretch->sites, stretch->carriers, stretch->missing, stretch->dosages,
             stretch->variants, stretch->text.data, stretch);
}

static void grow(struct stretch *stretch, bool dosages)
{
    RESERVE(stretch->sites, stretch->site_capacity, (size_t)stretch->site_count + 1);
    size_t rows = stretch->site_capacity, row_size = stretch->words * sizeof(uint64_t);
    stretch->carriers = xrealloc(stretch->carriers, rows, row_size);
    if (stretch->missing) stretch->missing = xrealloc(stretch->missing, rows, row_size);
    if (dosages) stretch->dosages = xrealloc(stretch->dosages, rows, stretch->haplotypes);
}

void stretch_add_site(struct stretch *stretch, struct site site, const uint64_t *carriers,
                      const uint64_t *missing, const uint8_t *dosages)
{
    if (stretch->site_count == stretch->site_capacity) grow(stretch, dosages);
    if (!stretch->span.end) stretch->span = (struct interval){site.position, site.position + 1};
    stretch->span.end = site.position + 1;

    size_t index = stretch->site_count++, words = stretch->words;
    stretch->sites[index] = site;
    memcpy(stretch->carriers + index * words, carriers, words * sizeof *carriers);
    if (missing && !stretch->missing)
        stretch->missing = NEW(uint64_t, stretch->site_capacity * words);
    for (size_t w = 0; stretch->missing && w < words; w++)
        stretch->missing[index * words + w] = missing ? missing[w] : 0;
    if (dosages)
        memcpy(stretch->dosages + index * stretch->haplotypes, dosages, stretch->haplotypes);
}

struct interval stretch_reach(const struct stretch *stretch, uint32_t first, uint32_t end)
{
    if (first == end) return (struct interval){0};
    struct interval extent = stretch_extent(stretch);
    bool last = end == stretch->site_count && stretch->ended;
    return (struct interval){first == 0 && stretch->from_start ? extent.start
                                                               : stretch->sites[first].position,
                             last ? extent.end : stretch->sites[end - 1].position + 1};
}

uint32_t stretch_add_text(struct stretch *stretch, const char *text)
{
    uint32_t offset = (uint32_t)stretch->text.size;
    bytes_append(&stretch->text, text, strlen(text) + 1);
    return offset;
}

static void shift(void *array, size_t size, size_t dropped, size_t left)
{
    if (array) memmove(array, (char *)array + dropped * size, left * size);
}

void stretch_drop(struct stretch *stretch, uint32_t kept)
{
    uint32_t sites = stretch_site_from(stretch, stretch->cut);
    sites -= MIN(sites, kept);
    if (sites <= stretch->site_count / 16) return;
    size_t left = stretch->site_count -= sites, row_size = stretch->words * sizeof(uint64_t);
    shift(stretch->sites, sizeof *stretch->sites, sites, left);
    shift(stretch->carriers, row_size, sites, left);
    shift(stretch->missing, row_size, sites, left);
    shift(stretch->dosages, stretch->haplotypes, sites, left);
    ploidy_forget_before(&stretch->ploidy, stretch->sites[0].position);
    coverage_forget_before(&stretch->coverage, stretch->sites[0].position);
    stretch->from_start = false;

    uint32_t variants = stretch_variant_from(stretch, stretch->cut);
    uint32_t text = stretch_text_from(stretch, variants);
    shift(stretch->variants, sizeof *stretch->variants, variants,
          stretch->variant_count -= variants);
    shift(stretch->text.data, 1, text, stretch->text.size -= text);
    for (uint32_t v = 0; v < stretch->variant_count; v++)
        variant_rebase(&stretch->variants[v], sites, text);
}
