/* Rows of bits, one for each haplotype. */
#ifndef COALPIPE_INPUT_BITS_H
#define COALPIPE_INPUT_BITS_H

#include "genotypes/bits.h"

/* The bits of the second haplotype of each sample. */
#define SECOND_COPIES 0xAAAAAAAAAAAAAAAAU

/* Spelt out, since the builtin is a library call on processors that lack the instruction. */
static inline uint32_t bits_count(const uint64_t *row, size_t words)
{
    uint64_t count = 0;
    for (size_t w = 0; w < words; w++) {
        uint64_t x = row[w] - (row[w] >> 1 & 0x5555555555555555U);
        x = (x & 0x3333333333333333U) + (x >> 2 & 0x3333333333333333U);
        count += ((x + (x >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U >> 56;
    }
    return (uint32_t)count;
}

/* The index of the first set bit; 64 * words if there is none. */
static inline size_t bits_first(const uint64_t *row, size_t words)
{
    for (size_t w = 0; w < words; w++)
        if (row[w]) return 64 * w + (size_t)__builtin_ctzll(row[w]);
    return 64 * words;
}

#endif
