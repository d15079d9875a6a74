#include "tmrca/filter/probes.h"

#include <stdlib.h>

#include "base/bits.h"

struct placing {
    const struct chunk *chunk;
    int64_t *positions;
    uint32_t count;
    uint32_t *first_nearest; /* site s is the nearest from this probe up to that of s + 1 */
};

static void spread(struct placing *placing, struct probes *probes, const struct steps *steps)
{
    for (size_t k = 0; k < steps->count; k++) {
        int64_t start = steps->at[k].start, length = steps->at[k + 1].start - start;
        struct interval whole = {start, start + length};
        double callable = (double)MAX(chunk_callable_bp(placing->chunk, whole), 1);
        for (int64_t i = 0; i < PROBES; i++) {
            struct interval part = {start + length * i / PROBES, start + length * (i + 1) / PROBES};
            placing->positions[PROBES * k + (size_t)i] = (part.start + part.end) / 2;
            probes->shares[k][i] =
                (float)((double)chunk_callable_bp(placing->chunk, part) / callable);
        }
    }
}

static void find_nearest(struct placing *placing)
{
    const struct chunk *chunk = placing->chunk;
    for (uint32_t s = 1, probe = 0; s < chunk->site_count; s++) {
        int64_t halfway = (chunk->sites[s - 1].position + chunk->sites[s].position) / 2;
        while (probe < placing->count && placing->positions[probe] <= halfway) probe++;
        placing->first_nearest[s] = probe;
    }
    placing->first_nearest[chunk->site_count] = placing->count;
}

static void hide(uint64_t *hidden, uint32_t first, uint32_t end)
{
    for (uint32_t probe = first; probe < end; probe++)
        hidden[probe / 64] |= (uint64_t)1 << probe % 64;
}

/* A call that is missing because of a gap hides nothing more than the gap does. `next_gap` starts
 * at each sample's first. */
static void hide_missing(const struct placing *placing, const struct probes *probes,
                         uint32_t *next_gap)
{
    const struct chunk *chunk = placing->chunk;
    const struct sample_gap *gaps = chunk->sample_gaps;
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        const uint64_t *missing = genotypes_allele(&chunk->genotypes, s).missing;
        uint32_t first = placing->first_nearest[s], end = placing->first_nearest[s + 1];
        int64_t position = chunk->sites[s].position;
        for (size_t w = 0; missing && first < end && w < chunk->genotypes.words; w++)
            EACH_BIT(h, missing[w], w)
            {
                uint32_t *gap = &next_gap[h / 2];
                bool own = false;
                while ((own = *gap < chunk->sample_gap_count && gaps[*gap].sample == h / 2) &&
                       gaps[*gap].where.end <= position)
                    ++*gap;
                if (!own || gaps[*gap].where.start > position)
                    hide(probes->hidden + h * probes->words, first, end);
            }
    }
}

static void hide_haplotypes(const struct placing *placing, uint32_t haplotypes,
                            const struct probes *probes)
{
    const struct chunk *chunk = placing->chunk;
    uint32_t *first_gap = NEW(uint32_t, haplotypes / 2);
    for (uint32_t i = chunk->sample_gap_count; i-- > 0;) {
        struct sample_gap gap = chunk->sample_gaps[i];
        first_gap[gap.sample] = i;
        for (size_t h = 2 * gap.sample; h < 2 * gap.sample + 2; h++)
            hide(probes->hidden + h * probes->words,
                 FIRST_FROM(placing->positions, placing->count, gap.where.start),
                 FIRST_FROM(placing->positions, placing->count, gap.where.end));
    }
    hide_missing(placing, probes, first_gap);
    free(first_gap);
}

struct probes probes_place(const struct header *header, const struct chunk *chunk,
                           const struct steps *steps)
{
    if (!chunk->genotypes.missing && !chunk->sample_gap_count) return (struct probes){0};
    uint32_t count = PROBES * steps->count, haplotypes = header_haplotypes(header);
    struct probes probes = {NEW(uint64_t, haplotypes * words_for(count)), words_for(count),
                            xcalloc(steps->count, sizeof *probes.shares)};
    struct placing placing = {chunk, NEW(int64_t, count), count,
                              NEW(uint32_t, chunk->site_count + 1)};
    spread(&placing, &probes, steps);
    find_nearest(&placing);
    hide_haplotypes(&placing, haplotypes, &probes);
    free(placing.positions);
    free(placing.first_nearest);
    return probes;
}

void probes_free(struct probes *probes)
{
    free(probes->hidden);
    free(probes->shares);
    *probes = (struct probes){0};
}
