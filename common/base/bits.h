/* Rows of bits, and transposing matrices of them. */
#ifndef COALPIPE_BASE_BITS_H
#define COALPIPE_BASE_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t words_for(size_t bits)
{
    return (bits + 63) / 64;
}

/* The bits of the second haplotype of each sample. */
#define SECOND_COPIES 0xAAAAAAAAAAAAAAAAU

/* Of a row of this many bits, those in its last word. */
static inline uint64_t last_word_mask(size_t bits)
{
    return UINT64_MAX >> (64 * words_for(bits) - bits);
}

static inline bool bit_at(const uint64_t *row, size_t index)
{
    return row[index / 64] >> index % 64 & 1;
}

static inline void bits_set(uint64_t *row, size_t index)
{
    row[index / 64] |= (uint64_t)1 << index % 64;
}

/* A loop in which `index` is the place in its row of each bit that is set in word number `word`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `index` is a declarator
#define EACH_BIT(index, bits, word)                                                                \
    for (uint64_t index##_left = (bits), index;                                                    \
         index##_left && (index = 64 * (word) + (size_t)__builtin_ctzll(index##_left), 1);         \
         index##_left &= index##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)

/* Spelt out, since the builtin is a library call on processors that lack the instruction. */
static inline uint32_t bits_count(const uint64_t *row, size_t length)
{
    uint64_t count = 0;
    for (size_t w = 0; w < length; w++) {
        uint64_t x = row[w] - (row[w] >> 1 & 0x5555555555555555U);
        x = (x & 0x3333333333333333U) + (x >> 2 & 0x3333333333333333U);
        count += ((x + (x >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U >> 56;
    }
    return (uint32_t)count;
}

/* The index of the first set bit; 64 * length if there is none. */
static inline size_t bits_first(const uint64_t *row, size_t length)
{
    for (size_t w = 0; w < length; w++)
        if (row[w]) return 64 * w + (size_t)__builtin_ctzll(row[w]);
    return 64 * length;
}

static inline bool bits_any(const uint64_t *row, size_t length)
{
    return bits_first(row, length) < 64 * length;
}

enum { STRIP_WORDS = 8, STRIP_BITS = 64 * STRIP_WORDS };

/* Eight blocks of 64 by 64 bits, side by side. */
struct strip {
    _Alignas(64) uint64_t rows[64][STRIP_WORDS];
};

/* Transpose each block in place, by swapping the off-diagonal quarters of ever smaller squares. */
static inline void strip_transpose(struct strip *strip)
{
    /* As wide as the vectors that the file is compiled for. */
    typedef uint64_t part __attribute__((vector_size(__BIGGEST_ALIGNMENT__), may_alias));
    uint64_t mask = UINT32_MAX;
#pragma GCC unroll 6
    for (int half = 32; half; half /= 2, mask ^= mask << half)
        for (int top = 0; top < 64; top = (top + half + 1) & ~half) {
            part *upper = (part *)strip->rows[top], *lower = (part *)strip->rows[top + half];
#pragma GCC unroll 4
            for (size_t w = 0; w < STRIP_WORDS * sizeof mask / sizeof(part); w++) {
                part change = (upper[w] >> half ^ lower[w]) & mask;
                upper[w] ^= change << half;
                lower[w] ^= change;
            }
        }
}

/* `from` has `rows` rows of words_for(columns) words. Returns `columns` rows of `stride` words,
 * padded with zeros, which the caller frees. */
uint64_t *bits_transposed(const uint64_t *from, size_t rows, size_t columns, size_t stride);
/* The same, into the first words of the rows of `to`. */
void bits_transpose(uint64_t *to, size_t stride, const uint64_t *from, size_t rows, size_t columns);

#endif
