#include "analysis/history/choose.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"

enum { PART_STEPS = WINDOW_STEPS / SIGNATURE_PARTS };
/* Pairs drawn whatever their rank, for each that is drawn from an e-fold range of ranks. */
static const double EVEN_DRAWS = 2;

/* The common slots of one word that lie in one part. */
struct patch {
    uint32_t word, part;
    uint64_t slots;
};

void window_signatures(const struct window *window, struct signature *signatures)
{
    struct patch *patches = NEW(struct patch, window->words + SIGNATURE_PARTS);
    size_t count = 0;
    for (size_t w = 0; w < window->words; w++) EACH_BIT(slot, window->common[w], w)
        {
            uint32_t part = window->step_of[slot] / PART_STEPS;
            if (!count || patches[count - 1].word != w || patches[count - 1].part != part)
                patches[count++] = (struct patch){(uint32_t)w, part, 0};
            patches[count - 1].slots |= (uint64_t)1 << slot % 64;
        }
    for (uint32_t m = 0; m < window->member_count; m++) {
        const uint64_t *row = window_row(window->carriers, m);
        signatures[m] = (struct signature){0};
        for (size_t p = 0; p < count; p++)
            signatures[m].parts[patches[p].part] ^=
                (uint8_t)random_mix((row[patches[p].word] & patches[p].slots) + p);
    }
    free(patches);
}

/* A sample's two members are neighbours. */
static struct member_range partners_of(const struct candidates *candidates, uint32_t member)
{
    struct member_range b = candidates->b;
    if (b.first != candidates->a.first) return b;
    const uint32_t *haplotypes = candidates->window->members;
    uint32_t next = member + 1;
    bool has_twin = next < b.end && haplotypes[next] / 2 == haplotypes[member] / 2;
    return candidates->own ? (struct member_range){next, next + has_twin}
                           : (struct member_range){next + has_twin, b.end};
}

static uint8_t *rank_pairs(const struct candidates *candidates, size_t *count)
{
    *count = 0;
    for (uint32_t a = candidates->a.first; a < candidates->a.end; a++)
        *count += partners_of(candidates, a).end - partners_of(candidates, a).first;
    uint8_t *runs = NEW(uint8_t, *count), *next = runs;
    longest_runs *find = ISA_SELECT(find_longest_runs, isa_chosen());
    uint64_t counted = last_word_mask((candidates->window->steps + PART_STEPS - 1) / PART_STEPS);
    for (uint32_t a = candidates->a.first; a < candidates->a.end; a++) {
        struct member_range b = partners_of(candidates, a);
        find(&candidates->signatures[a], &candidates->signatures[b.first], b.end - b.first, counted,
             next);
        next += b.end - b.first;
    }
    return runs;
}

/* The pairs with one length of run. Their lots go round by the golden ratio, which spreads those
 * that are drawn evenly, whatever the quota becomes. */
struct stratum {
    float appeal;
    uint32_t lot;
    uint64_t lots_drawn;
};

static void make_strata(struct stratum *strata, const uint8_t *runs, size_t count, double quota,
                        uint64_t seed)
{
    size_t sizes[SIGNATURE_PARTS] = {0}, above = 0;
    for (size_t i = 0; i < count; i++) sizes[runs[i]]++;
    struct random random = {seed};
    double even = EVEN_DRAWS;
    for (int run = SIGNATURE_PARTS; run-- > 0; above += sizes[run]) {
        double rank = (double)above + ((double)sizes[run] + 1) / 2;
        float appeal = (float)(1 / rank + even / (double)count);
        strata[run] = (struct stratum){appeal, (uint32_t)random_bits(&random),
                                       (uint64_t)ldexp(fmin(quota * appeal, 1), 32)};
    }
}

void choose_tracks(struct tracks *tracks, const struct candidates *candidates)
{
    const struct window *window = candidates->window;
    size_t count, next = 0;
    uint8_t *runs = rank_pairs(candidates, &count);
    struct stratum strata[SIGNATURE_PARTS];
    if (count) make_strata(strata, runs, count, tracks->quota, candidates->seed);
    for (uint32_t a = candidates->a.first; count && a < candidates->a.end; a++) {
        struct member_range partners = partners_of(candidates, a);
        for (uint32_t b = partners.first; b < partners.end; b++) {
            struct stratum *stratum = &strata[runs[next++]];
            if ((stratum->lot += 0x9E3779B9U) >= stratum->lots_drawn) continue;
            uint32_t differences[WINDOW_STEPS];
            int64_t observed[WINDOW_STEPS];
            window_compare(window, a, b, differences, observed);
            struct track track = {.steps = window->steps,
                                  .block = candidates->block,
                                  .pair = {window->members[a], window->members[b]},
                                  .lot = ldexpf((float)(stratum->lot >> 8), -24),
                                  .appeal = stratum->appeal,
                                  .share = 1 / (float)count};
            tracks_add(tracks, track, differences, observed, candidates->theta);
        }
    }
    free(runs);
    if (count) tracks_end_window(tracks, window->steps);
}
