#include "chunking/evidence/ploidy.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

enum { STRAY_CALLS = 2 };

void ploidy_init(struct ploidy *ploidy, uint32_t samples)
{
    size_t words = words_for(2 * (size_t)samples);
    *ploidy = (struct ploidy){
        .samples = samples, .known = NEW(uint64_t, words), .haploid = NEW(uint64_t, words)};
}

void ploidy_free(struct ploidy *ploidy)
{
    free(ploidy->known);
    free(ploidy->haploid);
    free(ploidy->changes);
    *ploidy = (struct ploidy){0};
}

static void remove_changes(struct ploidy *ploidy, uint32_t first, uint32_t count)
{
    ploidy->count -= count;
    memmove(ploidy->changes + first, ploidy->changes + first + count,
            (ploidy->count - first) * sizeof *ploidy->changes);
}

static void add_change(struct ploidy *ploidy, struct ploidy_change change)
{
    for (uint32_t i = ploidy->count; !change.to_haploid && i-- > 0;) {
        const struct ploidy_change *earlier = &ploidy->changes[i];
        if (earlier->serial + STRAY_CALLS < change.serial) break;
        if (earlier->sample != change.sample) continue;
        remove_changes(ploidy, i, 1);
        return;
    }
    PUSH(ploidy->changes, ploidy->count, ploidy->capacity, change);
}

void ploidy_observe(struct ploidy *ploidy, int64_t position, const uint64_t *haploid,
                    const uint64_t *diploid)
{
    ploidy->observed++;
    if (!haploid && ploidy->all_diploid) return;
    ploidy->all_diploid = !haploid;
    for (size_t w = 0; w < words_for(2 * (size_t)ploidy->samples); w++) {
        uint64_t now = haploid ? (ploidy->haploid[w] | haploid[w]) & ~diploid[w] : 0;
        for (uint64_t left = (now ^ ploidy->haploid[w]) & ploidy->known[w]; left;
             left &= left - 1) {
            size_t bit = bits_first(&left, 1);
            add_change(ploidy,
                       (struct ploidy_change){position, ploidy->observed,
                                              (uint32_t)(64 * w + bit) / 2, now >> bit & 1});
        }
        ploidy->haploid[w] = now;
        ploidy->known[w] |= haploid ? haploid[w] | diploid[w] : diploid[w] & SECOND_COPIES;
    }
}

int64_t ploidy_next_change(const struct ploidy *ploidy, int64_t position)
{
    uint32_t next = FIRST_FROM(ploidy->changes, ploidy->count, position + 1);
    return next < ploidy->count ? ploidy->changes[next].position : MOST_POSITION;
}

void ploidy_present(const struct ploidy *ploidy, int64_t position, uint8_t *present)
{
    for (size_t second = 1; second < 2 * (size_t)ploidy->samples; second += 2) {
        present[second - 1] = bit_at(ploidy->known, second);
        present[second] = present[second - 1] && !bit_at(ploidy->haploid, second);
    }
    for (uint32_t i = ploidy->count; i-- > 0 && ploidy->changes[i].position > position;)
        present[2 * ploidy->changes[i].sample + 1] = ploidy->changes[i].to_haploid;
}

struct interval *ploidy_extents(const struct ploidy *ploidy, int64_t position)
{
    struct interval *extents = NEW(struct interval, ploidy->samples);
    for (uint32_t s = 0; s < ploidy->samples; s++) extents[s] = WHOLE_CONTIG;
    for (uint32_t i = 0; i < ploidy->count; i++) {
        const struct ploidy_change *change = &ploidy->changes[i];
        struct interval *extent = &extents[change->sample];
        if (change->position <= position)
            extent->start = change->position;
        else
            extent->end = MIN(extent->end, change->position);
    }
    return extents;
}

void ploidy_forget_before(struct ploidy *ploidy, int64_t position)
{
    uint32_t passed = FIRST_FROM(ploidy->changes, ploidy->count, position);
    if (passed) remove_changes(ploidy, 0, passed);
}
