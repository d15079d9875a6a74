#include "base/order.h"

#include <string.h>

#include "base/memory.h"

void sort_keys(uint64_t *keys, size_t count)
{
    enum { DIGIT_BITS = 10, DIGITS = 1 << DIGIT_BITS };
    uint64_t varying = 0, *spare = xrealloc(NULL, count, sizeof *keys), *from = keys, *to = spare;
    for (size_t i = 1; i < count; i++) varying |= keys[i] ^ keys[0];
    while (varying) {
        int shift = __builtin_ctzll(varying);
        size_t next[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++) next[(from[i] >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++) next[digit] += next[digit - 1];
        for (size_t i = 0; i < count; i++) to[next[(from[i] >> shift) % DIGITS]++] = from[i];
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        from = to;
        to = from == keys ? spare : keys;
    }
    if (from != keys) memcpy(keys, from, count * sizeof *keys);
    free(spare);
}
