#include "formats/vcf/pack.h"

#include <string.h>

#include "base/bits.h"
#include "simd/lanes.h"

enum { WIDTH = sizeof(words) };
typedef uint8_t bytes __attribute__((vector_size(WIDTH), aligned(1), may_alias));

INLINE bool any(words bits)
{
    return lanes_top_bits((words)((bytes)bits != 0)) != 0;
}

/* Four bytes a sample, like "0|1\t". */
INLINE uint64_t text_word(const char *text, words *stray)
{
    const uint32_t plain = '0' | '|' << 8 | '0' << 16 | '\t' << 24;
    uint64_t word = 0;
    for (size_t i = 0; i < 64; i += WIDTH / 2) {
        words change = *(const words *)(text + 2 * i) ^ plain;
        *stray |= change & ~0x10001U;
        word |= lanes_top_bits_16((words)((halves)change << 15)) << i;
    }
    return word;
}

static bool plain_text(const char *text, size_t haplotypes, uint64_t *row)
{
    words stray = {0};
    size_t last = words_for(haplotypes) - 1, rest = 2 * haplotypes - 128 * last;
    for (size_t w = 0; w < last; w++) row[w] = text_word(text + 128 * w, &stray);
    char padded[128];
    for (size_t i = 0; i < sizeof padded; i += 4) memcpy(padded + i, "0|0\t", 4); // NOLINT: no NUL
    memcpy(padded, text + 128 * last, rest - 1);
    row[last] = text_word(padded, &stray);
    return !any(stray);
}

/* A byte is (allele + 1) << 1 | phased, and only a sample's second tells its phase. */
INLINE uint64_t binary_word(const uint8_t *values, words *stray)
{
    uint64_t word = 0;
    for (size_t i = 0; i < 64; i += WIDTH) {
        words call = (words)(*(const bytes *)(values + i) - 2);
        *stray |= (call ^ 0x01000100) & 0xFDFCFDFC;
        word |= lanes_top_bits(call << 6) << i;
    }
    return word;
}

static bool plain_binary(const uint8_t *values, size_t haplotypes, uint64_t *row)
{
    words stray = {0};
    size_t last = words_for(haplotypes) - 1;
    for (size_t w = 0; w < last; w++) row[w] = binary_word(values + 64 * w, &stray);
    uint8_t padded[64];
    memset(padded, 3, sizeof padded);
    memcpy(padded, values + 64 * last, haplotypes - 64 * last);
    row[last] = binary_word(padded, &stray);
    return !any(stray);
}

static void select_bytes(const uint8_t *from, size_t haplotypes, uint8_t mask, uint8_t value,
                         uint64_t *row)
{
    size_t count = words_for(haplotypes);
    for (size_t w = 0; w < count; w++) {
        uint64_t word = 0;
        for (size_t i = 0; i < 64; i += WIDTH)
            word |= lanes_top_bits((words)((*(const bytes *)(from + 64 * w + i) & mask) == value))
                    << i;
        row[w] = word;
    }
    row[count - 1] &= last_word_mask(haplotypes);
}

static void count_row(const uint64_t *row, size_t length, uint32_t *carriers,
                      uint32_t *heterozygotes)
{
    int all = 0, both = 0;
    for (size_t w = 0; w < length; w++) {
        all += __builtin_popcountll(row[w]);
        both += __builtin_popcountll(row[w] & row[w] << 1 & SECOND_COPIES);
    }
    *carriers = (uint32_t)all;
    *heterozygotes = (uint32_t)(all - 2 * both);
}

const struct pack_kernels ISA_NAME(pack_kernels) = {plain_text, plain_binary, select_bytes,
                                                    count_row};
