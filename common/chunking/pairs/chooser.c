#include "chunking/pairs/chooser.h"

#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "chunking/pairs/near.h"
#include "formats/pair_list.h"

struct pair_chooser {
    struct pair_options options;
    enum pair_choice choice;
    uint32_t haplotypes;
    bool *opposed;           /* for each sample, with PAIRS_AGAINST */
    struct pair_list listed; /* with PAIRS_LISTED and PAIRS_WITHIN */

    /* In the current chunk. Pairs are either `made`, or worked out from `present`. */
    uint32_t *present, present_count, unopposed_count; /* the opposed haplotypes come last */
    struct pair_list made;
    uint64_t near_count; /* of the first pairs */
    uint64_t next, end;
};

static uint64_t digest_add(uint64_t digest, uint64_t value)
{
    return random_mix(digest + value + 1);
}

static uint64_t digest_of(const struct pair_chooser *chooser)
{
    const struct pair_options *options = &chooser->options;
    uint64_t digest = digest_add(0, chooser->choice);
    if (options->random || options->near)
        digest = digest_add(digest_add(digest, (uint64_t)(options->random + options->near)),
                            (uint64_t)options->seed);
    for (size_t i = 0; i < chooser->listed.count; i++)
        digest =
            digest_add(digest_add(digest, chooser->listed.pairs[i].a), chooser->listed.pairs[i].b);
    for (uint32_t s = 0; s < chooser->haplotypes / 2; s++)
        if (chooser->opposed[s]) digest = digest_add(digest, s);
    return digest;
}

static int read_opposed(struct names *opposed, const char *path, struct samples *samples)
{
    if (sample_list_read(opposed, path, samples) < 0) return -1;
    for (size_t i = 0; i < opposed->list.count; i++)
        names_add(&samples->chosen, opposed->list.items[i]);
    if (opposed->list.count < samples->chosen.list.count) return 0;
    return fail("%s names every chosen sample, which leaves none to pair them against", path);
}

static enum pair_choice choice_of(const struct pair_options *options)
{
    if (options->within) return PAIRS_WITHIN;
    if (options->against) return PAIRS_AGAINST;
    if (options->list) return PAIRS_LISTED;
    if (options->random) return PAIRS_RANDOM;
    return options->near ? PAIRS_NEAR : PAIRS_ALL;
}

static int prepare(struct pair_chooser *chooser, struct samples *samples)
{
    const struct pair_options *options = &chooser->options;
    struct names opposed = {0};
    int result = options->against ? read_opposed(&opposed, options->against, samples) : 0;
    const struct strings *chosen = &samples->chosen.list;
    chooser->haplotypes = 2 * (uint32_t)chosen->count;
    chooser->present = NEW(uint32_t, chooser->haplotypes);
    chooser->opposed = NEW(bool, chosen->count);
    for (uint32_t s = 0; s < chosen->count; s++) {
        chooser->opposed[s] = names_find(&opposed, chosen->items[s]) >= 0;
        if (options->within) pair_list_add(&chooser->listed, (struct pair){2 * s, 2 * s + 1});
    }
    names_free(&opposed);
    return options->list ? pair_list_read(&chooser->listed, options->list, samples) : result;
}

struct pair_chooser *pair_chooser_open(const struct pair_options *options, struct samples *samples,
                                       struct header *header)
{
    struct pair_chooser *chooser = NEW(struct pair_chooser, 1);
    chooser->options = *options;
    chooser->options.shards = MAX(options->shards, 1);
    chooser->choice = choice_of(options);
    if (prepare(chooser, samples) < 0) {
        pair_chooser_close(chooser);
        return NULL;
    }
    header->pair_choice = chooser->choice;
    header->pair_digest = digest_of(chooser);
    header->shards = chooser->options.shards;
    header->held = NEW(uint32_t, 1);
    header->held[header->held_count++] = options->shard;
    return chooser;
}

void pair_chooser_close(struct pair_chooser *chooser)
{
    if (!chooser) return;
    free(chooser->opposed);
    free(chooser->listed.pairs);
    free(chooser->present);
    free(chooser->made.pairs);
    free(chooser);
}

bool pair_chooser_crosses_samples(const struct pair_chooser *chooser)
{
    for (size_t i = 0; i < chooser->listed.count; i++)
        if (chooser->listed.pairs[i].a / 2 != chooser->listed.pairs[i].b / 2) return true;
    return !chooser->listed.count && chooser->haplotypes > 2;
}

static uint64_t pairs_among(uint64_t count)
{
    return count * (count - 1) / 2;
}

static void list_present(struct pair_chooser *chooser, const uint8_t *present)
{
    chooser->present_count = 0;
    for (int opposed = 0; opposed < 2; opposed++) {
        chooser->unopposed_count = chooser->present_count;
        for (uint32_t h = 0; h < chooser->haplotypes; h++)
            if (present[h] && chooser->opposed[h / 2] == opposed)
                chooser->present[chooser->present_count++] = h;
    }
}

static uint64_t make_near(struct pair_chooser *chooser, const struct chunk *chunk)
{
    struct near_pairs near =
        near_pairs_choose(chunk, chooser->haplotypes, (uint32_t)chooser->options.near,
                          (uint64_t)chooser->options.seed);
    free(chooser->made.pairs);
    chooser->made = (struct pair_list){near.pairs, near.count, near.count};
    chooser->near_count = near.near;
    return near.count;
}

static uint64_t make_listed(struct pair_chooser *chooser, const uint8_t *present)
{
    chooser->made.count = 0;
    for (size_t i = 0; i < chooser->listed.count; i++) {
        struct pair pair = chooser->listed.pairs[i];
        if (present[pair.a] && present[pair.b]) pair_list_add(&chooser->made, pair);
    }
    return chooser->made.count;
}

/* Returns how many pairs the chunk has over all shards. */
static uint64_t make_pairs(struct pair_chooser *chooser, const struct chunk *chunk)
{
    list_present(chooser, chunk->present);
    uint64_t present = chooser->present_count, unopposed = chooser->unopposed_count;
    if (!chunk->point_count || present < 2) return 0;
    switch (chooser->choice) {
    case PAIRS_ALL: return pairs_among(present);
    case PAIRS_RANDOM: return MIN(pairs_among(present), (uint64_t)chooser->options.random);
    case PAIRS_AGAINST: return unopposed * (present - unopposed);
    case PAIRS_NEAR: return make_near(chooser, chunk);
    default: return make_listed(chooser, chunk->present);
    }
}

uint64_t pair_chooser_begin(struct pair_chooser *chooser, const struct chunk *chunk)
{
    uint64_t total = make_pairs(chooser, chunk);
    chooser->next = total * chooser->options.shard / chooser->options.shards;
    chooser->end = total * (chooser->options.shard + 1) / chooser->options.shards;
    return chooser->end - chooser->next;
}

/* Pair `number` in the order (0, 1), (0, 2), ... (1, 2), ... of `count` things. */
static struct pair numbered_pair(uint64_t number, uint32_t count)
{
    uint64_t after = pairs_among(count) - 1 - number;
    /* Exact, since there are fewer than 2^42 pairs. */
    uint64_t row = (uint64_t)((sqrt((double)(8 * after + 1)) + 1) / 2);
    return (struct pair){(uint32_t)(count - 1 - row),
                         (uint32_t)(count - 1 - (after - pairs_among(row)))};
}

/* A seeded permutation of the numbers below `bound`: a Feistel network, applied until in range. */
static uint64_t shuffled(uint64_t number, uint64_t bound, uint64_t seed)
{
    enum { ROUNDS = 8 };
    unsigned half = (unsigned)(65 - __builtin_clzll(bound)) / 2;
    uint64_t mask = ((uint64_t)1 << half) - 1;
    do {
        struct random keys = {seed};
        for (int round = 0; round < ROUNDS; round++) {
            uint64_t low = number & mask;
            number = low << half | ((number >> half ^ random_mix(low + random_bits(&keys))) & mask);
        }
    } while (number >= bound);
    return number;
}

static struct pair pair_at(const struct pair_chooser *chooser, uint64_t number)
{
    const uint32_t *present = chooser->present;
    uint32_t count = chooser->present_count, unopposed = chooser->unopposed_count;
    if (chooser->choice == PAIRS_AGAINST) {
        uint32_t opposed = count - unopposed;
        return (struct pair){present[number / opposed], present[unopposed + number % opposed]};
    }
    if (chooser->choice != PAIRS_RANDOM) return chooser->made.pairs[number];
    number = shuffled(number, pairs_among(count), (uint64_t)chooser->options.seed);
    struct pair pair = numbered_pair(number, count);
    return (struct pair){present[pair.a], present[pair.b]};
}

static void fill_consecutive(const struct pair_chooser *chooser, struct batch *batch)
{
    struct pair at = numbered_pair(chooser->next, chooser->present_count);
    for (uint32_t i = 0; i < batch->count; i++) {
        batch->pairs[i] = (struct pair){chooser->present[at.a], chooser->present[at.b]};
        if (++at.b == chooser->present_count) at.b = ++at.a + 1;
    }
}

bool pair_chooser_batch(struct pair_chooser *chooser, struct batch *batch)
{
    if (chooser->next == chooser->end) return false;
    bool near = chooser->next < chooser->near_count;
    uint64_t end = near ? MIN(chooser->end, chooser->near_count) : chooser->end;
    batch->role = near ? ROLE_NEAR : ROLE_PLAIN;
    batch->count = (uint32_t)MIN(BATCH_PAIRS, end - chooser->next);
    if (chooser->choice == PAIRS_ALL)
        fill_consecutive(chooser, batch);
    else
        for (uint32_t i = 0; i < batch->count; i++)
            batch->pairs[i] = pair_at(chooser, chooser->next + i);
    chooser->next += batch->count;
    return true;
}
