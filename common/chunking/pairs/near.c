/* Near neighbours by a positional Burrows-Wheeler transform (Durbin 2014) whose symbols are words
 * of 64 sites. After each word, the haplotypes that lie side by side are those with the longest
 * matches that end there; a haplotype's partners are the ones most often beside it. */
#include "chunking/pairs/near.h"

#include <stdlib.h>
#include <string.h>

#include <htslib/ksort.h>

#include "base/hash.h"
#include "base/random.h"

#define SCRAMBLED(symbol) (khint32_t)(((symbol) ^ (symbol) >> 32) * 0x9E3779B97F4A7C15U >> 32)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
KSORT_INIT_STATIC(keys, uint64_t, ks_lt_generic)                           // NOLINT: htslib's code
KHASH_INIT(symbols, uint64_t, uint32_t, 1, SCRAMBLED, kh_int64_hash_equal) // NOLINT: htslib's code
#pragma GCC diagnostic pop

/* Pairs, or votes and partners, packed so that they sort as numbers. */
struct keys {
    uint64_t *items;
    size_t count, capacity;
};

static void add_pair(struct keys *pairs, uint32_t a, uint32_t b)
{
    PUSH(pairs->items, pairs->count, pairs->capacity, pair_key((struct pair){a, b}));
}

/* The sites of one word that say who is related: not singletons, whose phase is a guess. */
static uint64_t shared_sites(const struct chunk *chunk, size_t word)
{
    uint64_t mask = 0;
    for (size_t s = 64 * word; s < MIN(64 * word + 64, chunk->site_count); s++)
        mask |= (uint64_t)(chunk->sites[s].count > 1) << s % 64;
    return mask;
}

/* A stable sort of haplotypes by their symbols. Few symbols are distinct, so only those are
 * compared. */
struct ordering {
    uint32_t count, *order, *sorted;
    uint64_t *symbols, *distinct; /* the first by haplotype */
    khash_t(symbols) * places;
};

static void sort_by_symbol(struct ordering *by)
{
    size_t kinds = 0;
    kh_clear(symbols, by->places);
    for (uint32_t i = 0; i < by->count; i++) {
        int is_new = 0;
        khint_t slot = kh_put(symbols, by->places, by->symbols[by->order[i]], &is_new);
        if (is_new) by->distinct[kinds++] = kh_key(by->places, slot);
        kh_val(by->places, slot) = is_new ? 1 : kh_val(by->places, slot) + 1;
    }
    ks_introsort(keys, kinds, by->distinct);
    for (uint32_t i = 0, place = 0; i < kinds; i++) {
        uint32_t *holders = &kh_val(by->places, kh_get(symbols, by->places, by->distinct[i]));
        place += *holders;
        *holders = place - *holders;
    }
    for (uint32_t i = 0; i < by->count; i++) {
        khint_t slot = kh_get(symbols, by->places, by->symbols[by->order[i]]);
        by->sorted[kh_val(by->places, slot)++] = by->order[i];
    }
    memcpy(by->order, by->sorted, by->count * sizeof *by->order);
}

/* For each haplotype, 2 * chunk_words() neighbours: itself where it has none. */
static uint32_t *find_neighbours(const struct chunk *chunk, uint32_t haplotypes,
                                 const uint32_t *present, uint32_t count)
{
    size_t words = chunk_words(chunk);
    uint32_t *neighbours = NEW(uint32_t, 2 * words * haplotypes), *order = NEW(uint32_t, count);
    struct ordering by = {count,
                          order,
                          NEW(uint32_t, count),
                          NEW(uint64_t, haplotypes),
                          NEW(uint64_t, count),
                          kh_init(symbols)};
    memcpy(order, present, count * sizeof *order);
    for (size_t w = 0; w < words; w++) {
        uint64_t mask = shared_sites(chunk, w);
        for (uint32_t h = 0; h < haplotypes; h++)
            by.symbols[h] = chunk_bits(chunk, chunk->carriers, h)[w] & mask;
        sort_by_symbol(&by);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t *beside = neighbours + 2 * (order[i] * words + w);
            beside[0] = order[i - (i > 0)];
            beside[1] = order[i + (i + 1 < count)];
        }
    }
    kh_destroy(symbols, by.places);
    FREE_ALL(order, by.sorted, by.symbols, by.distinct);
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
        if (found > k) ks_ksmall(keys, found, candidates, found - k); /* the best go last */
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
