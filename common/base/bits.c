#include "base/bits.h"

#include <string.h>

#include "base/memory.h"

uint64_t *bits_transposed(const uint64_t *from, size_t rows, size_t columns, size_t stride)
{
    uint64_t *to = NEW(uint64_t, columns * stride);
    size_t words = words_for(columns);
    for (size_t left = 0; left < words; left += STRIP_WORDS)
        for (size_t top = 0; top < rows; top += 64) {
            struct strip strip = {0};
            for (size_t r = top; r < MIN(top + 64, rows); r++)
                memcpy(strip.rows[r - top], from + r * words + left,
                       MIN(STRIP_WORDS, words - left) * sizeof *from);
            strip_transpose(&strip);
            for (size_t c = 64 * left; c < MIN(64 * left + STRIP_BITS, columns); c++)
                to[c * stride + top / 64] = strip.rows[c % 64][c / 64 - left];
        }
    return to;
}
