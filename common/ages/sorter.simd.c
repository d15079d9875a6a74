#include "ages/sorter.h"

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "genotypes/bits.h"

/* Copy the codes whose bits are set in `chosen`. May read and write all BATCH_PAIRS. */
static uint16_t *pack(const struct sorter *sorter, uint16_t *to, const uint16_t *codes,
                      uint64_t chosen)
{
#ifdef __AVX2__
    if (chosen & (chosen - 1)) {
        for (int first = 0; first < BATCH_PAIRS; first += 8) {
            uint8_t set = (uint8_t)(chosen >> first);
            __m128i eight = _mm_loadu_si128((const __m128i *)(codes + first));
            __m128i order = _mm_load_si128((const __m128i *)sorter->shuffles[set]);
            _mm_storeu_si128((__m128i *)to, _mm_shuffle_epi8(eight, order));
            to += __builtin_popcount(set);
        }
        return to;
    }
#endif
    (void)sorter;
    for (; chosen; chosen &= chosen - 1) *to++ = codes[__builtin_ctzll(chosen)];
    return to;
}

/* Row t % 64, word t / 64 of each side: which of the batch's pairs are on it at target t. */
static void find_sides(const struct sorter *sorter, const struct batch *batch, size_t strip,
                       struct strip *restrict sides)
{
    if (batch->count < BATCH_PAIRS) memset(sides, 0, SIDES * sizeof *sides);
    for (uint32_t i = 0; i < batch->count; i++) {
        size_t a = batch->pairs[i].a * sorter->stride + strip * STRIP_WORDS;
        size_t b = batch->pairs[i].b * sorter->stride + strip * STRIP_WORDS;
        const uint64_t *derived = sorter->derived, *mates = sorter->mates;
        uint64_t *restrict both = sides[CONCORDANT].rows[i];
        uint64_t *restrict one = sides[DISCORDANT].rows[i];
        for (size_t w = 0; w < STRIP_WORDS; w++) {
            both[w] = (derived[a + w] & derived[b + w]) | mates[a + w] | mates[b + w];
            one[w] = derived[a + w] ^ derived[b + w];
        }
        for (size_t w = 0; sorter->missing && w < STRIP_WORDS; w++) {
            uint64_t called = ~(sorter->missing[a + w] | sorter->missing[b + w]);
            both[w] &= called;
            one[w] &= called;
        }
    }
    for (int side = 0; side < SIDES; side++) strip_transpose(&sides[side]);
}

/* Unless the targets are so sparse that most of the rows would go unused. */
static void prefetch_rows(const struct batch *batch, size_t first, size_t last)
{
    if (last - first > STRIP_BITS) return;
    for (size_t i = first * batch->count; i < last * batch->count; i += CODES_PER_CACHE_LINE)
        __builtin_prefetch(batch->mean + i);
}

void ISA_NAME(sorter_add)(struct sorter *sorter, const struct batch *batch, size_t strip)
{
    struct strip sides[SIDES];
    size_t first = strip * STRIP_BITS, count = MIN(STRIP_BITS, sorter->targets - first);
    prefetch_rows(batch, sorter->rows[first], sorter->rows[first + count - 1]);
    find_sides(sorter, batch, strip, sides);
    for (int side = 0; side < SIDES; side++)
        for (size_t w = 0; w < words_for(count); w++) {
            uint64_t busy = 0; /* finding these first spares a wild branch at every target */
            for (int t = 0; t < 64; t++) busy |= (uint64_t)(sides[side].rows[t][w] != 0) << t;
            for (; busy; busy &= busy - 1) {
                size_t t = (size_t)__builtin_ctzll(busy), target = first + 64 * w + t;
                struct tally *tally = &sorter->tallies[target][side];
                const uint16_t *codes = batch->mean + (size_t)sorter->rows[target] * batch->count;
                uint16_t *end = pack(sorter, tally_room(tally), codes, sides[side].rows[t][w]);
                tally->listed = (uint16_t)(end - tally->list);
                __builtin_prefetch(end + CODES_PER_CACHE_LINE, 1);
            }
        }
}
