#include "formats/vcf/calls.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void calls_reset(struct calls *calls, uint32_t samples, uint32_t alts)
{
    if (samples != calls->samples) calls_free(calls);
    calls->samples = samples;
    calls->words = words_for(2 * (size_t)samples);
    calls->alts = alts;
    calls->regular = true;
    if (alts * calls->words <= calls->capacity) return;
    calls->capacity = alts * calls->words;
    calls->carriers = xrealloc(calls->carriers, calls->capacity, sizeof *calls->carriers);
}

void calls_free(struct calls *calls)
{
    FREE_ALL(calls->carriers, calls->marks);
    *calls = (struct calls){0};
}

size_t calls_size(const struct calls *calls)
{
    return (calls->capacity + (calls->marks ? MARKS * calls->words : 0)) * sizeof(uint64_t);
}

uint64_t *calls_marks(struct calls *calls, enum mark mark)
{
    if (!calls->marks) calls->marks = NEW(uint64_t, MARKS * calls->words);
    if (calls->regular) memset(calls->marks, 0, MARKS * calls->words * sizeof *calls->marks);
    calls->regular = false;
    return calls->marks + mark * calls->words;
}

uint32_t calls_count_called(const struct calls *calls)
{
    _Static_assert(MARK_ABSENT == MARK_MISSING + 1, "their rows are counted as one");
    uint32_t haplotypes = 2 * calls->samples;
    return calls->regular ? haplotypes : haplotypes - bits_count(calls->marks, 2 * calls->words);
}

void calls_withdraw(struct calls *calls, size_t word, uint64_t haplotypes)
{
    if (!haplotypes) return;
    calls_marks(calls, MARK_MISSING)[word] |= haplotypes & calls_called(calls, word);
    for (uint32_t alt = 1; alt <= calls->alts; alt++)
        calls_carriers(calls, alt)[word] &= ~haplotypes;
}

void calls_drop_alt(struct calls *calls, uint32_t alt)
{
    if (alt > calls->alts) return;
    uint64_t *row = calls_carriers(calls, alt);
    for (size_t w = 0; w < calls->words; w++) calls_withdraw(calls, w, row[w]);
    memmove(row, row + calls->words, (calls->alts-- - alt) * calls->words * sizeof *row);
}

static void gather_row(uint64_t *to, const struct calls *chosen, const uint64_t *from,
                       const struct calls *all, const struct sample_choice *choice)
{
    memset(to, 0, chosen->words * sizeof *to);
    for (size_t w = 0; w < all->words; w++) EACH_BIT(h, from[w] & choice->row[w], w)
        {
            bits_set(to, 2 * (size_t)choice->places[h / 2] + h % 2);
        }
}

void calls_gather(struct calls *chosen, const struct calls *all, const struct sample_choice *choice)
{
    calls_reset(chosen, choice->count, all->alts);
    for (uint32_t alt = 1; alt <= all->alts; alt++)
        gather_row(calls_carriers(chosen, alt), chosen, calls_carriers(all, alt), all, choice);
    for (enum mark mark = 0; !all->regular && mark < MARKS; mark++)
        gather_row(calls_marks(chosen, mark), chosen, all->marks + mark * all->words, all, choice);
}
