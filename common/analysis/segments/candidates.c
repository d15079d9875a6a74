#include "analysis/segments/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "base/order.h"

/* This many in a block are taken for more than errors. */
enum { UNRELATED_BINS = 3 };

void candidates_free(struct candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++) free(candidates->items[i].saved);
    free(candidates->items);
    *candidates = (struct candidates){0};
}

struct candidate candidate_of_seed(struct pair haplotypes, size_t first, size_t last)
{
    uint32_t a = MIN(haplotypes.a, haplotypes.b), b = MAX(haplotypes.a, haplotypes.b);
    return (struct candidate){.samples = {a / 2, b / 2},
                              .seeded = 1U << (a % 2 * FIRST_COPY + b % 2 * SECOND_COPY),
                              .first = first,
                              .end = last + 1};
}

/* Does some pairing have no telling difference in the bin? */
static bool may_be_related(const struct binned *binned, struct pair samples, size_t bin)
{
    bool related = false;
#pragma GCC unroll 4
    for (size_t p = 0; p < PAIRINGS; p++) {
        size_t one = (2 * (size_t)samples.a + p / FIRST_COPY) * binned->capacity + bin;
        size_t other = (2 * (size_t)samples.b + p % FIRST_COPY) * binned->capacity + bin;
        uint32_t unlike = one == other;
        for (uint32_t c = binned->first_telling; c < CLASSES; c++) {
            uint32_t missing =
                binned->missing ? binned->missing[one].bits[c] | binned->missing[other].bits[c] : 0;
            unlike |= (binned->carried[one].bits[c] ^ binned->carried[other].bits[c]) & ~missing;
        }
        if (binned->observed) unlike |= !binned->observed[one] || !binned->observed[other];
        related |= !unlike;
    }
    return related;
}

/* The last bin that growth by `step` takes. Past the seed's own window, it ends with the first
 * block that has too many unrelated bins. Only whole blocks are judged, so that a
 * later seed never ends before an earlier one. */
static size_t grown_to(const struct binned *binned, struct pair samples, size_t from, int step)
{
    const struct bin *bins = binned->bins;
    int unrelated = 0;
    bool judging = false;
    size_t at = from;
    for (int taken = 0; taken < MOST_GROWTH; taken++) {
        size_t next = at + (size_t)step;
        if (next >= binned->count || bins[next].region != bins[at].region) break;
        if (bins[MAX(at, next)].starts_block) {
            if (unrelated >= UNRELATED_BINS) break;
            unrelated = 0;
            judging = taken >= BLOCK_BINS - 1;
        }
        at = next;
        unrelated += judging && !may_be_related(binned, samples, at);
    }
    return at;
}

void candidate_grow(struct candidate *candidate, const struct bin_window *window)
{
    const struct binned *binned = &window->alleles;
    size_t base = window_first_alleles(window);
    candidate->first = base + grown_to(binned, candidate->samples, candidate->first - base, -1);
    candidate->end = base + grown_to(binned, candidate->samples, candidate->end - 1 - base, 1) + 1;
}

/* Of two that start together, the one that has saved comparisons comes first. */
static int by_samples_and_start(const void *one, const void *other)
{
    const struct candidate *a = one, *b = other;
    int order = COMPARE(pair_key(a->samples), pair_key(b->samples));
    if (!order) order = COMPARE(a->first, b->first);
    return order ? order : COMPARE(b->saved_count, a->saved_count);
}

void candidates_join(struct candidates *candidates, const struct bin_window *window)
{
    struct candidate *items = candidates->items;
    sort_if_needed(items, candidates->count, sizeof *items, by_samples_and_start);
    size_t kept = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *last = kept ? &items[kept - 1] : NULL;
        if (!last || pair_key(last->samples) != pair_key(items[i].samples) ||
            items[i].first > last->end ||
            window_bin(window, items[i].first)->region != window_bin(window, last->first)->region) {
            items[kept++] = items[i];
            continue;
        }
        last->end = MAX(last->end, items[i].end);
        last->seeded |= items[i].seeded;
        free(items[i].saved);
    }
    candidates->count = kept;
}

static void compare_unsaved(const struct candidate *candidate, const struct bin_window *window,
                            uint32_t pairings, struct comparison *comparisons)
{
    size_t base = window_first_alleles(window), first = candidate->first + candidate->saved_count;
    if (first < candidate->end)
        window->kernels->compare(&window->alleles, candidate->samples, pairings, first - base,
                                 candidate->end - first, comparisons + candidate->saved_count);
}

void candidate_save(struct candidate *candidate, const struct bin_window *window)
{
    size_t count = candidate->end - candidate->first;
    RESERVE(candidate->saved, candidate->saved_capacity, count);
    compare_unsaved(candidate, window, ALL_PAIRINGS, candidate->saved);
    candidate->saved_count = count;
}

void candidate_compare(const struct candidate *candidate, const struct bin_window *window,
                       uint32_t pairings, struct comparison *comparisons)
{
    if (candidate->saved_count)
        memcpy(comparisons, candidate->saved, candidate->saved_count * sizeof *comparisons);
    compare_unsaved(candidate, window, pairings, comparisons);
}
