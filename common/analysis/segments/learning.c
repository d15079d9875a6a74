#include "analysis/segments/learning.h"

#include <math.h>

#include "analysis/segments/fit.h"
#include "analysis/segments/seeds.h"
#include "base/order.h"
#include "base/random.h"

enum { MOST_WINDOWS = 6000000 };                    /* of all the pairs that are looked at */
enum { LONGEST_SEEDS = 200, LONGEST_BINS = 30000 }; /* that the model is fitted to */

/* Successive windows that one pair passed. */
struct passed {
    size_t pair, first, end;
    double morgans;
};

struct search {
    struct seeder seeder;
    struct pair *pairs;
    size_t pair_count;
    struct passed *runs;
    size_t run_count, run_capacity;
};

static bool is_observed(const struct binned *binned, size_t bins, uint32_t haplotype)
{
    for (size_t b = 0; b < bins; b++)
        if (!binned->observed || binned->observed[haplotype * binned->capacity + b]) return true;
    return false;
}

/* Among items of which this share are taken at random. */
static size_t steps_to_next(struct random *random, double share)
{
    return share >= 1 ? 1 : 1 + (size_t)(log1p(-random_uniform(random)) / log1p(-share));
}

/* All pairs, or a random share of them. Without phase, only a sample's own pair means anything. */
static void choose_pairs(struct search *search, const struct header *header,
                         const struct binned *binned, size_t bins)
{
    uint32_t *seen = NEW(uint32_t, binned->haplotypes), count = 0;
    for (uint32_t h = 0; h < binned->haplotypes; h++)
        if (is_observed(binned, bins, h)) seen[count++] = h;
    size_t capacity = 0, most = MOST_WINDOWS / MAX(search->seeder.window_count, 1);
    bool within = header->pair_choice == PAIRS_WITHIN;
    double share = within ? 1 : (double)most / (count * (count - 1.0) / 2);
    struct random random = {1};
    for (size_t i = 0; i < count; i++)
        for (size_t j = i; (j += steps_to_next(&random, share)) < count;) {
            if (within && seen[i] / 2 != seen[j] / 2) break;
            PUSH(search->pairs, search->pair_count, capacity, (struct pair){seen[i], seen[j]});
        }
    free(seen);
}

static void take_run(void *context, size_t pair, size_t first, size_t end)
{
    struct search *search = context;
    const struct seeder *seeder = &search->seeder;
    double morgans = seeder->bins[seeder->windows[end - 1].middle].end_morgans -
                     seeder->bins[seeder->windows[first].middle].start_morgans;
    PUSH(search->runs, search->run_count, search->run_capacity,
         (struct passed){pair, first, end, morgans});
}

static int longest_first(const void *one, const void *other)
{
    const struct passed *a = one, *b = other;
    int order = COMPARE(b->morgans, a->morgans);
    if (!order) order = COMPARE(a->pair, b->pair);
    return order ? order : COMPARE(a->first, b->first);
}

static struct candidates longest_candidates(struct search *search, const struct bin_window *window)
{
    struct candidates longest = {0};
    const struct seed_window *windows = search->seeder.windows;
    sort_if_needed(search->runs, search->run_count, sizeof *search->runs, longest_first);
    for (size_t i = 0, bins = 0; i < MIN(search->run_count, LONGEST_SEEDS) && bins < LONGEST_BINS;
         i++) {
        const struct passed *run = &search->runs[i];
        struct candidate candidate = candidate_of_seed(
            search->pairs[run->pair], windows[run->first].middle, windows[run->end - 1].middle);
        candidate_grow(&candidate, window);
        bins += candidate.end - candidate.first;
        PUSH(longest.items, longest.count, longest.capacity, candidate);
    }
    candidates_join(&longest, window);
    return longest;
}

void learn_parameters(struct parameters *parameters, const struct header *header,
                      const struct segment_criteria *criteria, const struct bin_window *window,
                      size_t bins)
{
    struct search search = {0};
    seeder_init(&search.seeder, &window->alleles, 0, bins, criteria, &parameters->rates);
    choose_pairs(&search, header, &window->alleles, bins);
    seeder_search(&search.seeder, search.pairs, search.pair_count, take_run, &search);
    struct candidates longest = longest_candidates(&search, window);

    fit_parameters(parameters, header, &longest, window, typical_morgans(criteria));
    candidates_free(&longest);
    seeder_free(&search.seeder);
    FREE_ALL(search.pairs, search.runs);
}
