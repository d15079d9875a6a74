#include "support/synthetic.h"

#include <stdlib.h>
#include <string.h>

enum { FOUNDERS = 8, MEAN_GAP = 200, LARGE_SAMPLE = 1000 };

struct header synthetic_header(uint32_t samples)
{
    struct header header = {.mu = 1.25e-8, .ne = 1e4, .epochs = 1, .at_sites = 1, .shards = 1};
    header.history = NEW(struct epoch, 1);
    header.history->size = header.ne;
    header.held = NEW(uint32_t, header.held_count = 1);
    for (uint32_t i = 0; i < samples; i++) strings_take(&header.samples, xformat("S%u", i));
    return header;
}

/* Haplotype 0 never carries a site and some other always does, so that every site varies. */
static void draw_site(struct chunk *chunk, uint32_t s, uint32_t haplotypes, uint8_t *founders,
                      double missing, struct random *random)
{
    struct site *site = &chunk->sites[s];
    uint64_t carrying = random_bits(random), thinning = random_bits(random);
    bool rare = haplotypes >= LARGE_SAMPLE && s % 2;
    uint32_t sure = 1 + (uint32_t)random_below(random, (rare ? RARE_CARRIERS : haplotypes) - 1);
    for (uint32_t h = 0; h < haplotypes; h++) {
        if (!s || !random_below(random, 100)) founders[h] = (uint8_t)random_below(random, FOUNDERS);
        bool absent = h && h != sure && random_uniform(random) < missing;
        bool carries = h == sure || (h && !absent && (carrying & thinning) >> founders[h] & 1);
        if (rare)
            absent = false,
            carries = h == sure || (h && h < RARE_CARRIERS && carrying % 37 == h % 13);
        size_t word = h * chunk_words(chunk) + s / 64;
        chunk->carriers[word] |= (uint64_t)carries << s % 64;
        if (chunk->missing) chunk->missing[word] |= (uint64_t)absent << s % 64;
        site->count += carries;
        site->called += !absent;
    }
}

static void list_sites(struct chunk *chunk)
{
    static const char text[] = ".\0A\0G";
    chunk->text = memcpy(NEW(char, chunk->text_size = sizeof text), text, sizeof text);
    chunk->points = NEW(struct point, chunk->point_count = chunk->site_count);
    chunk->variants = NEW(struct variant, chunk->variant_count = chunk->site_count);
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        const struct site *site = &chunk->sites[s];
        chunk->points[s] = (struct point){site->position, POINT_SITE, s};
        chunk->variants[s] = (struct variant){
            site->position, s, s, site->count, site->called, 0, 2, 2, 4, site->polarity, 0};
    }
}

struct chunk synthetic_chunk(const struct header *header, uint32_t sites, double missing,
                             struct random *random)
{
    uint32_t haplotypes = header_haplotypes(header);
    struct chunk chunk = {.contig = xstrdup("chr1"), .site_count = sites};
    chunk.sites = NEW(struct site, sites);
    chunk.present = memset(NEW(uint8_t, haplotypes), 1, haplotypes);
    chunk.carriers = NEW(uint64_t, haplotypes * chunk_words(&chunk));
    if (missing > 0) chunk.missing = NEW(uint64_t, haplotypes * chunk_words(&chunk));

    uint8_t *founders = NEW(uint8_t, haplotypes);
    int64_t position = 1000;
    for (uint32_t s = 0; s < sites; s++) {
        position += 1 + (int64_t)(-MEAN_GAP * log(1 - random_uniform(random)));
        chunk.sites[s] = (struct site){.position = position, .polarity = POLARITY_HIGH, .point = s};
        draw_site(&chunk, s, haplotypes, founders, missing, random);
    }
    free(founders);
    list_sites(&chunk);
    chunk_condense(&chunk, haplotypes);
    chunk.indels = genotypes_for(haplotypes);

    chunk.core = (struct interval){chunk.sites[0].position, position + 1};
    chunk.frame = WHOLE_CONTIG;
    chunk.callable = NEW(struct interval, chunk.callable_count = 1);
    chunk.callable[0] = chunk.core;
    chunk.knots = NEW(struct knot, chunk.knot_count = 2);
    chunk.knots[1] = (struct knot){MOST_POSITION, 1e-8 * (double)MOST_POSITION};
    return chunk;
}

void synthetic_pairs(struct batch *batch, const struct header *header, uint32_t count,
                     struct random *random)
{
    uint32_t haplotypes = header_haplotypes(header);
    batch->count = count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t a = (uint32_t)random_below(random, haplotypes);
        uint32_t b = (a + 1 + (uint32_t)random_below(random, haplotypes - 1)) % haplotypes;
        batch->pairs[i] = (struct pair){MIN(a, b), MAX(a, b)};
    }
}
