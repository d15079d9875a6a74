#include "analysis/segments/seeds.h"

#include <string.h>

#include "simd/lanes.h"

enum { BINS_A_VECTOR = 2 * LANES };
typedef uint16_t signatures __attribute__((vector_size(sizeof(words)), aligned(1), may_alias));

INLINE signatures load(const struct seeder *seeder, const uint16_t *plane, uint32_t haplotype,
                       size_t bin)
{
    return *(const signatures *)(plane + haplotype * seeder->stride + bin);
}

/* A bit for each bin, set where the pair differs. */
static void compare(const struct seeder *seeder, struct pair pair, uint8_t *differing)
{
    for (size_t b = 0; b < seeder->stride; b += BINS_A_VECTOR) {
        signatures unlike = load(seeder, seeder->signatures, pair.a, b) ^
                            load(seeder, seeder->signatures, pair.b, b);
        if (seeder->called)
            unlike &=
                load(seeder, seeder->called, pair.a, b) & load(seeder, seeder->called, pair.b, b);
        uint64_t bits = lanes_top_bits_16((words)(unlike != 0));
        memcpy(differing + b / 8, &bits, BINS_A_VECTOR / 8);
    }
}

INLINE bool passes(const struct seed_window *window, const uint8_t *differing)
{
    uint64_t bits;
    memcpy(&bits, differing + window->byte, sizeof bits);
    return (uint32_t)__builtin_popcountll(bits & window->mask) <= window->allowed;
}

void ISA_NAME(test_windows)(const struct seeder *seeder, struct pair pair, uint8_t *differing,
                            uint64_t *passed)
{
    compare(seeder, pair, differing);
    for (size_t first = 0; first < seeder->window_count; first += 64) {
        uint64_t bits = 0;
        for (size_t w = MIN(first + 64, seeder->window_count); w-- > first;)
            bits = 2 * bits + passes(&seeder->windows[w], differing);
        *passed++ = bits;
    }
}
