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

/* A call that is missing because of a gap hides nothing more than the gap does. */
static void hide_missing(const struct placing *placing, uint32_t haplotype, uint32_t gap,
                         uint32_t gaps_end, uint64_t *hidden)
{
    const struct chunk *chunk = placing->chunk;
    const uint64_t *missing = chunk_bits(chunk, chunk->missing, haplotype);
    for (size_t w = 0; w < chunk_words(chunk); w++)
        for (uint64_t bits = missing[w]; bits; bits &= bits - 1) {
            size_t s = 64 * w + (size_t)__builtin_ctzll(bits);
            int64_t position = chunk->sites[s].position;
            while (gap < gaps_end && chunk->sample_gaps[gap].where.end <= position) gap++;
            if (gap == gaps_end || chunk->sample_gaps[gap].where.start > position)
                hide(hidden, placing->first_nearest[s], placing->first_nearest[s + 1]);
        }
}

static void hide_haplotypes(const struct placing *placing, uint32_t haplotypes,
                            const struct probes *probes)
{
    const struct chunk *chunk = placing->chunk;
    const struct sample_gap *gaps = chunk->sample_gaps;
    for (uint32_t h = 0, first = 0; h < haplotypes; h++) {
        uint64_t *hidden = probes->hidden + h * probes->words;
        uint32_t end = first;
        for (; end < chunk->sample_gap_count && gaps[end].sample == h / 2; end++)
            hide(hidden, FIRST_FROM(placing->positions, placing->count, gaps[end].where.start),
                 FIRST_FROM(placing->positions, placing->count, gaps[end].where.end));
        if (chunk->missing) hide_missing(placing, h, first, end, hidden);
        if (h % 2) first = end;
    }
}

struct probes probes_place(const struct header *header, const struct chunk *chunk,
                           const struct steps *steps)
{
    if (!chunk->missing && !chunk->sample_gap_count) return (struct probes){0};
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
