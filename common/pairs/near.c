/* Near neighbours by a positional Burrows-Wheeler transform (Durbin 2014) whose symbols are words
 * of 64 sites. After each word, the haplotypes that lie side by side are those with the longest
 * matches that end there; a haplotype's partners are the ones most often beside it. */
#include "pairs/near.h"

#include <stdlib.h>

#include <htslib/ksort.h>

#include "base/random.h"

struct ranked {
    uint64_t symbol;
    uint32_t rank, haplotype;
};

#define RANKED_BEFORE(x, y)                                                                        \
    ((x).symbol < (y).symbol || ((x).symbol == (y).symbol && (x).rank < (y).rank))
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
KSORT_INIT_STATIC(ranked, struct ranked, RANKED_BEFORE) // NOLINT: htslib's code
KSORT_INIT_STATIC(keys, uint64_t, ks_lt_generic)        // NOLINT: htslib's code
#pragma GCC diagnostic pop

/* Pairs, or votes and partners, packed so that they sort as numbers. */
struct keys {
    uint64_t *items;
    size_t count, capacity;
};

static void add_pair(struct keys *pairs, uint32_t a, uint32_t b)
{
    PUSH(pairs->items, pairs->count, pairs->capacity, (uint64_t)MIN(a, b) << 32 | MAX(a, b));
}

/* The sites of one word that say who is related: not singletons, whose phase is a guess. */
static uint64_t shared_sites(const struct chunk *chunk, size_t word)
{
    uint64_t mask = 0;
    for (size_t s = 64 * word; s < MIN(64 * word + 64, chunk->site_count); s++)
        mask |= (uint64_t)(chunk->sites[s].count > 1) << s % 64;
    return mask;
}

/* For each haplotype, 2 * chunk_words() neighbours: itself where it has none. */
static uint32_t *find_neighbours(const struct chunk *chunk, uint32_t haplotypes,
                                 const uint32_t *present, uint32_t count)
{
    size_t words = chunk_words(chunk);
    uint32_t *neighbours = NEW(uint32_t, 2 * words * haplotypes);
    struct ranked *order = NEW(struct ranked, count);
    for (uint32_t i = 0; i < count; i++) order[i].haplotype = present[i];
    for (size_t w = 0; w < words; w++) {
        uint64_t mask = shared_sites(chunk, w);
        for (uint32_t i = 0; i < count; i++) {
            order[i].symbol = chunk_bits(chunk, chunk->carriers, order[i].haplotype)[w] & mask;
            order[i].rank = i;
        }
        ks_introsort(ranked, count, order);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t *beside = neighbours + 2 * (order[i].haplotype * words + w);
            beside[0] = order[i - (i > 0)].haplotype;
            beside[1] = order[i + (i + 1 < count)].haplotype;
        }
    }
    free(order);
    return neighbours;
}

static void add_near(struct keys *pairs, const struct chunk *chunk, uint32_t haplotypes,
                     const uint32_t *present, uint32_t count, uint32_t k)
{
    size_t each = 2 * chunk_words(chunk);
    uint32_t *neighbours = find_neighbours(chunk, haplotypes, present, count);
    uint32_t *votes = NEW(uint32_t, haplotypes);
    uint64_t *candidates = NEW(uint64_t, each);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *beside = neighbours + present[i] * each;
        size_t found = 0;
        for (size_t j = 0; j < each; j++) votes[beside[j]]++;
        votes[present[i]] = 0;
        for (size_t j = 0; j < each; j++) {
            if (votes[beside[j]])
                candidates[found++] = (uint64_t)votes[beside[j]] << 32 | beside[j];
            votes[beside[j]] = 0;
        }
        ks_introsort(keys, found, candidates);
        for (size_t j = found - MIN(found, k); j < found; j++)
            add_pair(pairs, present[i], (uint32_t)candidates[j]);
    }
    free(candidates);
    free(votes);
    free(neighbours);
}

/* Each round joins the haplotypes in a random ring, so all are in equally many pairs. */
static void add_random(struct keys *pairs, uint32_t *present, uint32_t count, uint32_t rounds,
                       uint64_t seed)
{
    struct random random = {seed};
    for (uint32_t round = 0; round < rounds; round++) {
        for (uint32_t i = count - 1; i > 0; i--) {
            uint64_t j = random_below(&random, i + 1);
            uint32_t moved = present[j];
            present[j] = present[i];
            present[i] = moved;
        }
        for (uint32_t i = 0; i < count; i++) add_pair(pairs, present[i], present[(i + 1) % count]);
    }
}

/* Append the sorted `keys`, less repeats and those among the sorted `taken`. */
static void append_distinct(struct near_pairs *to, const struct keys *keys, struct keys taken)
{
    size_t t = 0;
    for (size_t i = 0; i < keys->count; i++) {
        uint64_t key = keys->items[i];
        while (t < taken.count && taken.items[t] < key) t++;
        if ((i && key == keys->items[i - 1]) || (t < taken.count && taken.items[t] == key))
            continue;
        to->pairs[to->count++] = (struct pair){(uint32_t)(key >> 32), (uint32_t)key};
    }
}

struct near_pairs near_pairs_choose(const struct chunk *chunk, uint32_t haplotypes, uint32_t k,
                                    uint64_t seed)
{
    uint32_t *present = NEW(uint32_t, haplotypes), count = 0;
    for (uint32_t h = 0; h < haplotypes; h++)
        if (chunk->present[h]) present[count++] = h;
    struct keys near = {0}, plain = {0};
    if (count > 1) {
        add_near(&near, chunk, haplotypes, present, count, k);
        add_random(&plain, present, count, (k + 1) / 2, seed);
        ks_introsort(keys, near.count, near.items);
        ks_introsort(keys, plain.count, plain.items);
    }
    struct near_pairs chosen = {.pairs = NEW(struct pair, near.count + plain.count)};
    append_distinct(&chosen, &near, (struct keys){0});
    chosen.near = chosen.count;
    append_distinct(&chosen, &plain, near);
    free(near.items);
    free(plain.items);
    free(present);
    return chosen;
}
