/* Near neighbours by a positional Burrows-Wheeler transform (Durbin 2014) whose symbols are words
 * of 64 common sites. After each word, the haplotypes that lie side by side are those with the
 * longest matches that end there. A haplotype's partners are the ones most often beside it, or with
 * it among the few carriers of a rare allele. */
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

/* Votes for a word beside each other, and for a rare allele, which its other carriers share. */
enum { WORD_VOTES = 6, ALLELE_VOTES = 12, MOST_VOTERS = 7 };

/* The sites that vote: those of the chunk's frame, or more if it has few. */
struct ballot {
    uint32_t first, end;
    uint32_t *common, common_count; /* those with rows; no singletons, whose phase is a guess */
    bool *silent;                   /* by site: not a rare allele of a few carriers */
};

static struct ballot ballot_of(const struct chunk *chunk)
{
    enum { MARGIN = 512 };
    uint32_t first = FIRST_FROM(chunk->sites, chunk->site_count, chunk->frame.start);
    uint32_t end = FIRST_FROM(chunk->sites, chunk->site_count, chunk->frame.end);
    struct ballot ballot = {first - MIN(first, MARGIN), MIN(end + MARGIN, chunk->site_count),
                            NEW(uint32_t, chunk->site_count), 0, NEW(bool, chunk->site_count)};
    for (uint32_t s = ballot.first; s < ballot.end; s++) {
        uint32_t count = chunk->sites[s].count;
        ballot.silent[s] = count < 2 || count > MOST_VOTERS;
        if (count > 1 && genotypes_allele(&chunk->genotypes, s).row)
            ballot.common[ballot.common_count++] = s;
    }
    return ballot;
}

/* A stable sort of haplotypes by their symbols. Few symbols are distinct, so only those are
 * compared. */
struct ordering {
    uint32_t count, *order, *sorted;
    uint64_t *distinct;
    khint_t *slots;
    khash_t(symbols) * places;
};

/* Haplotype h has symbols[h * STRIP_WORDS]. The table has room for all, so slots stay. */
static void sort_by_symbol(struct ordering *by, const uint64_t *symbols)
{
    size_t kinds = 0;
    kh_clear(symbols, by->places);
    for (uint32_t i = 0; i < by->count; i++) {
        int is_new = 0;
        khint_t slot = by->slots[i] =
            kh_put(symbols, by->places, symbols[(size_t)by->order[i] * STRIP_WORDS], &is_new);
        if (is_new) by->distinct[kinds++] = kh_key(by->places, slot);
        kh_val(by->places, slot) = is_new ? 1 : kh_val(by->places, slot) + 1;
    }
    ks_introsort(keys, kinds, by->distinct);
    for (uint32_t i = 0, place = 0; i < kinds; i++) {
        uint32_t *holders = &kh_val(by->places, kh_get(symbols, by->places, by->distinct[i]));
        place += *holders;
        *holders = place - *holders;
    }
    for (uint32_t i = 0; i < by->count; i++)
        by->sorted[kh_val(by->places, by->slots[i])++] = by->order[i];
    memcpy(by->order, by->sorted, by->count * sizeof *by->order);
}

/* For each haplotype, two neighbours for each word: itself where it has none. */
static uint32_t *find_neighbours(const struct genotypes *genotypes, const struct ballot *ballot,
                                 const uint32_t *present, uint32_t count)
{
    size_t words = words_for(ballot->common_count), haplotypes = genotypes->haplotypes;
    uint32_t *neighbours = NEW(uint32_t, 2 * words * haplotypes), *order = NEW(uint32_t, count);
    uint64_t *symbols = NEW(uint64_t, STRIP_WORDS * haplotypes);
    struct ordering by = {
        count,           order, NEW(uint32_t, count), NEW(uint64_t, count), NEW(khint_t, count),
        kh_init(symbols)};
    kh_resize(symbols, by.places, 2 * count);
    memcpy(order, present, count * sizeof *order);
    for (size_t w = 0; w < words; w++) {
        if (w % STRIP_WORDS == 0)
            genotypes_transpose_band(genotypes, ballot->common + 64 * w,
                                     MIN(STRIP_BITS, ballot->common_count - 64 * (uint32_t)w),
                                     false, symbols, STRIP_WORDS);
        sort_by_symbol(&by, symbols + w % STRIP_WORDS);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t *beside = neighbours + 2 * (order[i] * words + w);
            beside[0] = order[i - (i > 0)];
            beside[1] = order[i + (i + 1 < count)];
        }
    }
    kh_destroy(symbols, by.places);
    FREE_ALL(order, by.sorted, by.distinct, by.slots, symbols);
    return neighbours;
}

/* One haplotype's votes. */
struct poll {
    uint32_t *votes; /* by haplotype; 0 between polls */
    struct keys candidates;
};

static void vote(struct poll *poll, uint32_t voter, uint32_t candidate, uint32_t votes)
{
    struct keys *list = &poll->candidates;
    if (candidate == voter) return;
    if (!poll->votes[candidate]) PUSH(list->items, list->count, list->capacity, candidate);
    poll->votes[candidate] += votes;
}

static void elect(struct keys *pairs, struct poll *poll, uint32_t voter, uint32_t k)
{
    uint64_t *candidates = poll->candidates.items;
    size_t found = poll->candidates.count;
    for (size_t j = 0; j < found; j++) {
        uint32_t *votes = &poll->votes[candidates[j]];
        candidates[j] |= (uint64_t)*votes << 32;
        *votes = 0;
    }
    if (found > k) ks_ksmall(keys, found, candidates, found - k); /* the best go last */
    for (size_t j = found - MIN(found, k); j < found; j++)
        add_pair(pairs, voter, (uint32_t)candidates[j]);
    poll->candidates.count = 0;
}

static void add_near(struct keys *pairs, const struct chunk *chunk, const uint32_t *present,
                     uint32_t count, uint32_t k)
{
    const struct genotypes *genotypes = &chunk->genotypes;
    struct ballot ballot = ballot_of(chunk);
    size_t each = 2 * words_for(ballot.common_count);
    uint32_t *neighbours = find_neighbours(genotypes, &ballot, present, count);
    struct rare_alleles rare = rare_alleles_of(genotypes, ballot.first, ballot.end, ballot.silent);
    struct poll poll = {.votes = NEW(uint32_t, genotypes->haplotypes)};
    for (const uint32_t *h = present; h < present + count; h++) {
        for (size_t j = 0; j < each; j++) vote(&poll, *h, neighbours[*h * each + j], WORD_VOTES);
        for (uint32_t i = rare.starts[*h]; i < rare.starts[*h + 1]; i++) {
            struct allele allele = genotypes_allele(genotypes, rare.alleles[i]);
            uint32_t others = (uint32_t)MAX(allele.list_end - allele.list - 1, 1);
            for (const uint32_t *other = allele.list; other != allele.list_end; other++)
                vote(&poll, *h, *other, ALLELE_VOTES / others);
        }
        elect(pairs, &poll, *h, k);
    }
    rare_alleles_free(&rare);
    FREE_ALL(poll.votes, poll.candidates.items, neighbours, ballot.common, ballot.silent);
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
        add_near(&near, chunk, present, count, k);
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
