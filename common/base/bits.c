#include "base/bits.h"

#include <string.h>

#include "base/memory.h"

/* Eight words of each row of `to` are written together, which fills a cache line. */
void bits_transpose(uint64_t *to, size_t stride, const uint64_t *from, size_t rows, size_t columns)
{
    size_t words = words_for(columns);
    for (size_t top = 0; top < rows; top += STRIP_BITS) {
        size_t count = MIN(STRIP_BITS, rows - top), filled = words_for(count);
        for (size_t w = 0; w < words; w++) {
            struct strip strip;
            if (count < STRIP_BITS) memset(&strip, 0, sizeof strip);
            for (size_t r = 0; r < count; r++)
                strip.rows[r % 64][r / 64] = from[(top + r) * words + w];
            strip_transpose(&strip);
            for (size_t c = 64 * w; c < MIN(64 * w + 64, columns); c++) {
                uint64_t *out = to + c * stride + top / 64;
                if (filled == STRIP_WORDS)
                    memcpy(out, strip.rows[c % 64], sizeof *strip.rows);
                else
                    memcpy(out, strip.rows[c % 64], filled * sizeof *out);
            }
        }
    }
}

uint64_t *bits_transposed(const uint64_t *from, size_t rows, size_t columns, size_t stride)
{
    uint64_t *to = NEW(uint64_t, columns * stride);
    bits_transpose(to, stride, from, rows, columns);
    return to;
}
