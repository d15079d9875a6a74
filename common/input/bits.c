#include "input/bits.h"

#include "base/memory.h"

/* Swap the two off-diagonal quarters of every square of side 2 * `side`. */
static inline void swap_quarters(uint64_t block[64], unsigned side, uint64_t low_columns)
{
    for (unsigned top = 0; top < 64; top += 2 * side)
        for (unsigned row = top; row < top + side; row++) {
            uint64_t differing = (block[row] >> side ^ block[row + side]) & low_columns;
            block[row] ^= differing << side;
            block[row + side] ^= differing;
        }
}

static void transpose_block(uint64_t block[64])
{
    swap_quarters(block, 32, 0x00000000FFFFFFFFU);
    swap_quarters(block, 16, 0x0000FFFF0000FFFFU);
    swap_quarters(block, 8, 0x00FF00FF00FF00FFU);
    swap_quarters(block, 4, 0x0F0F0F0F0F0F0F0FU);
    swap_quarters(block, 2, 0x3333333333333333U);
    swap_quarters(block, 1, 0x5555555555555555U);
}

uint64_t *bits_transposed(const uint64_t *matrix, size_t rows, size_t columns)
{
    size_t words_in = words_for(columns), words_out = words_for(rows);
    uint64_t *result = NEW(uint64_t, columns * words_out);
    for (size_t out = 0; out < words_out; out++)
        for (size_t in = 0; in < words_in; in++) {
            uint64_t block[64] = {0};
            for (size_t i = 0; i < MIN(64, rows - 64 * out); i++)
                block[i] = matrix[(64 * out + i) * words_in + in];
            transpose_block(block);
            for (size_t i = 0; i < MIN(64, columns - 64 * in); i++)
                result[(64 * in + i) * words_out + out] = block[i];
        }
    return result;
}
