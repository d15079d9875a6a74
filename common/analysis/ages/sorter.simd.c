#include "analysis/ages/sorter.h"

#include <string.h>

#include "simd/lanes.h"

/* Copy the codes whose bits are set in `chosen`, which has some. May read and write all
 * BATCH_PAIRS. */
INLINE uint16_t *pack(const struct sorter *sorter, uint16_t *to, const uint16_t *codes,
                      uint64_t chosen)
{
    (void)sorter;
#if defined(__AVX512F__)
    for (int first = 0; first < BATCH_PAIRS; first += 16) {
        uint16_t set = (uint16_t)(chosen >> first);
        __m512i wide = _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)(codes + first)));
        wide = _mm512_mask_compress_epi32(wide, set, wide);
        _mm256_storeu_si256((__m256i *)to, _mm512_cvtepi32_epi16(wide));
        to += __builtin_popcount(set);
    }
    return to;
#elif defined(__AVX2__)
    for (int first = 0; first < BATCH_PAIRS; first += 8) {
        uint8_t set = (uint8_t)(chosen >> first);
        __m128i eight = _mm_loadu_si128((const __m128i *)(codes + first));
        __m128i order = _mm_load_si128((const __m128i *)sorter->shuffles[set]);
        _mm_storeu_si128((__m128i *)to, _mm_shuffle_epi8(eight, order));
        to += __builtin_popcount(set);
    }
    return to;
#else
    for (; chosen; chosen &= chosen - 1) *to++ = codes[__builtin_ctzll(chosen)];
    return to;
#endif
}

/* For each side and target of a strip, which of a batch's pairs are there. */
struct members {
    union {
        struct strip strip;
        uint64_t pairs[STRIP_BITS];
    } sides[SIDES];
    char padding[64]; /* or all batches' words for a target would share one set of the cache */
};

enum { STRIP_VECTORS = STRIP_WORDS * sizeof(uint64_t) / sizeof(words) };

INLINE const words *bits_of(const struct strip *blocks, uint32_t haplotype)
{
    return (const words *)blocks + (size_t)haplotype * STRIP_VECTORS;
}

static void find_members(const struct sorter *sorter, const struct lot *lot, size_t number,
                         size_t strip, enum stratum stratum, struct members *restrict members)
{
    const struct batch *batch = &lot->batches[number];
    const struct strip_sets *sets = &sorter->sets[strip];
    const uint32_t others = -(uint32_t)(stratum == OTHERS);
    const struct strip *derived = sorter->derived + strip * sorter->blocks;
    const struct strip *missing = sorter->missing ? sorter->missing + strip * sorter->blocks : NULL;
    const words *singletons = (const words *)sets->singletons;
    if (batch->count < BATCH_PAIRS) memset(members, 0, sizeof *members);
    for (uint32_t i = 0, count = batch->count; i < count; i++)
        for (size_t v = 0; v < STRIP_VECTORS; v++) {
            uint32_t a = batch->pairs[i].a, b = batch->pairs[i].b;
            words of_a = bits_of(derived, a)[v], of_b = bits_of(derived, b)[v], uncalled = {0};
            words of_mates = bits_of(derived, a ^ 1)[v] | bits_of(derived, b ^ 1)[v];
            if (missing) uncalled = bits_of(missing, a)[v] | bits_of(missing, b)[v];
            const words sides[SIDES] = {(of_a & of_b) | (of_mates & singletons[v]), of_a ^ of_b};
#pragma GCC unroll 2
            for (int side = 0; side < SIDES; side++) {
                const words *admitting =
                    (const words *)sets->admitting[side][lot->ranks[number][i][side]];
                ((words *)members->sides[side].strip.rows[i])[v] =
                    sides[side] & ~uncalled & (admitting[v] ^ others);
            }
        }
    for (int side = 0; side < SIDES; side++) strip_transpose(&members->sides[side].strip);
}

/* The next batch's haplotypes, which in a large sample have long left the cache. */
static void prefetch_haplotypes(const struct sorter *sorter, const struct batch *batch,
                                size_t strip)
{
    const struct strip *derived = sorter->derived + strip * sorter->blocks;
    for (uint32_t i = 0; i < batch->count; i++) {
        __builtin_prefetch(bits_of(derived, batch->pairs[i].b));
        __builtin_prefetch(bits_of(derived, batch->pairs[i].b ^ 1));
    }
}

INLINE void prefetch_row(const struct lot *lot, size_t row)
{
    for (const struct batch *batch = lot->batches; batch < lot->batches + lot->count; batch++)
        for (size_t i = 0; i < BATCH_PAIRS; i += CODES_PER_CACHE_LINE)
            __builtin_prefetch(batch->mean + row * batch->count + i);
}

/* Tally one side of target `t` of a strip, which has pairs in the batches of the set `busy`. */
INLINE void sort_side(const struct sorter *sorter, const struct lot *lot,
                      const struct members *members, size_t t, int side, uint64_t busy, size_t row,
                      struct tally *tally)
{
    uint16_t codes[(MOST_GATHERED + 1) * BATCH_PAIRS], *end = codes;
    uint16_t *list = tally->list;
    size_t listed = tally->listed, capacity = tally->capacity;
    for (; busy; busy &= busy - 1) {
        int b = __builtin_ctzll(busy);
        const uint16_t *all = lot->batches[b].mean + row * lot->batches[b].count;
        uint64_t chosen = members[b].sides[side].pairs[t], later = chosen & (chosen - 1);
        if (later & (later - 1) || listed + 2 > capacity) {
            end = pack(sorter, end, all, chosen);
            continue;
        }
        list[listed] = all[__builtin_ctzll(chosen)]; /* as for most rare alleles */
        list[listed + 1] = all[63 - __builtin_clzll(chosen)];
        listed += later ? 2 : 1;
    }
    tally->listed = (uint16_t)listed;
    if (end > codes) tally_add(tally, codes, (size_t)(end - codes));
}

/* Set bit `b` for each target that has any of the pairs. */
INLINE void mark_busy(uint64_t *busy, const uint64_t *pairs, size_t b)
{
    typedef uint64_t sets VECTOR_OF(uint32_t);
#pragma GCC unroll 4
    for (size_t v = 0; v < STRIP_BITS * sizeof *busy / sizeof(sets); v++)
        ((sets *)busy)[v] |= (sets)(((const sets *)pairs)[v] != 0) & (uint64_t)1 << b;
}

void ISA_NAME(sorter_add)(struct sorter *sorter, const struct lot *lot, size_t strip,
                          enum stratum stratum)
{
    enum { TALLY_LEAD = 3, ROW_LEAD = 8 }; /* how many targets ahead each is fetched */
    struct members members[MOST_GATHERED];
    _Alignas(64) uint64_t busy[SIDES][STRIP_BITS] = {0};
    size_t count = MIN(STRIP_BITS, sorter->common_count - strip * STRIP_BITS);
    const uint32_t *targets = sorter->common + strip * STRIP_BITS, *rows = sorter->rows;
    struct tally(*tallies)[SIDES] = sorter->tallies[stratum];
    for (size_t b = 0; b < lot->count; b++) {
        if (b + 1 < lot->count) prefetch_haplotypes(sorter, &lot->batches[b + 1], strip);
        find_members(sorter, lot, b, strip, stratum, &members[b]);
        for (int side = 0; side < SIDES; side++)
            mark_busy(busy[side], members[b].sides[side].pairs, b);
    }
    for (size_t t = 0; t < count; t++) {
        if (t + ROW_LEAD < count && rows[targets[t + ROW_LEAD]] != rows[targets[t + ROW_LEAD - 1]])
            prefetch_row(lot, rows[targets[t + ROW_LEAD]]);
        for (int side = 0; side < SIDES; side++) {
            if (t + TALLY_LEAD < count && busy[side][t + TALLY_LEAD])
                tally_prefetch(&tallies[targets[t + TALLY_LEAD]][side]);
            if (busy[side][t])
                sort_side(sorter, lot, members, t, side, busy[side][t], rows[targets[t]],
                          &tallies[targets[t]][side]);
        }
    }
}
