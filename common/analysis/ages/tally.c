#include "analysis/ages/tally.h"

#include <stdlib.h>
#include <string.h>

#include "simd/lanes.h"

/* The longest list is about as large as a histogram. Beside one, a list only gathers a few codes,
 * since counting them one by one would miss the cache for each. */
enum { LONGEST_LIST = 1280, SHORTEST_LIST = 28, FEW_CODES = 256 };
enum { GROWTH_BINS = MEAN_PER_OCTAVE / MEAN_GRAIN };

static unsigned bin_of(uint16_t code)
{
    return ((unsigned)code + MEAN_GRAIN / 2) / MEAN_GRAIN;
}

static uint16_t *widened(uint16_t *old, size_t old_bins, size_t offset, size_t bins)
{
    uint16_t *wide = NEW(uint16_t, bins);
    if (old) memcpy(wide + offset, old, old_bins * sizeof *old);
    free(old);
    return wide;
}

/* Widen the histogram, by whole octaves, to take in the bins from `low` to `high`. */
static void cover(struct tally *tally, unsigned low, unsigned high)
{
    unsigned old_end = tally->first + tally->bins;
    if (low >= tally->first && high < old_end) return;
    unsigned first = low - low % GROWTH_BINS, end = high - high % GROWTH_BINS + GROWTH_BINS;
    if (tally->bins) {
        first = MIN(first, tally->first);
        end = MAX(end, old_end);
    }
    end = MIN(end, TALLY_BINS);
    size_t offset = tally->first - first;
    tally->counts = widened(tally->counts, tally->bins, offset, end - first);
    if (tally->carries) tally->carries = widened(tally->carries, tally->bins, offset, end - first);
    tally->first = (uint16_t)first;
    tally->bins = (uint16_t)(end - first);
}

/* From the lowest to the highest bin of some codes; `low` is above `high` if all are MEAN_NONE. */
struct range {
    unsigned low, high;
    bool has_none;
};

static struct range range_of(const uint16_t *codes, size_t count)
{
    int16_t lowest = INT16_MAX, highest = INT16_MIN; /* SSE2 compares only signed numbers */
    for (size_t i = 0; i < count; i++) {
        lowest = MIN(lowest, (int16_t)(codes[i] + INT16_MIN));
        highest = MAX(highest, (int16_t)(codes[i] + INT16_MIN));
    }
    uint16_t least = (uint16_t)(lowest - INT16_MIN), most = (uint16_t)(highest - INT16_MIN);
    bool has_none = least == MEAN_NONE;
    if (has_none) least = UINT16_MAX;
    for (size_t i = 0; has_none && i < count; i++)
        if (codes[i] != MEAN_NONE) least = MIN(least, codes[i]);
    return (struct range){bin_of(least), bin_of(most), has_none};
}

static uint16_t *carries_of(struct tally *tally)
{
    if (!tally->carries) tally->carries = NEW(uint16_t, tally->bins);
    return tally->carries;
}

static inline void count_code(struct tally *tally, uint16_t *counts, unsigned origin, uint16_t code)
{
    size_t at = (code - origin) / MEAN_GRAIN;
    if (__builtin_expect(++counts[at] == 0, 0)) carries_of(tally)[at]++;
}

static void count_codes(struct tally *tally, const uint16_t *codes, size_t count)
{
    struct range range = range_of(codes, count);
    if (range.low > range.high) return;
    cover(tally, range.low, range.high);
    uint16_t *counts = tally->counts;
    unsigned origin = (unsigned)tally->first * MEAN_GRAIN - MEAN_GRAIN / 2;
    size_t quarter = range.has_none ? 0 : count / 4;
    /* Codes side by side are often equal, and each would wait for the one before. */
    for (size_t i = 0; i < quarter; i++)
        for (size_t part = 0; part < 4; part++)
            count_code(tally, counts, origin, codes[part * quarter + i]);
    for (size_t i = 4 * quarter; i < count; i++)
        if (codes[i] != MEAN_NONE) count_code(tally, counts, origin, codes[i]);
}

size_t tally_room(double codes)
{
    return codes < LONGEST_LIST ? (size_t)fmin(SHORTEST_LIST + 1.3 * codes, LONGEST_LIST)
                                : FEW_CODES;
}

void tally_add(struct tally *tally, const uint16_t *codes, size_t count)
{
    if (tally->listed + count <= tally->capacity) {
        if (count) memcpy(tally->list + tally->listed, codes, count * sizeof *codes);
        tally->listed = (uint16_t)(tally->listed + count);
        return;
    }
    for (size_t i = 0; i < tally->bins; i += CODES_PER_CACHE_LINE)
        __builtin_prefetch(tally->counts + i, 1);
    count_codes(tally, tally->list, tally->listed);
    count_codes(tally, codes, count);
    tally->listed = 0;
}

void tally_clear(struct tally *tally)
{
    if (tally->bins) FREE_ALL(tally->counts, tally->carries);
    *tally = (struct tally){0};
}

/* Which of 64 counts are not 0. */
static inline uint64_t in_use(const uint16_t *counts)
{
    uint64_t used = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < 64; i += (size_t)2 * LANES) {
        used |= lanes_top_bits_16((words)(*(const halves *)(counts + i) == 0)) << i;
    }
    return ~used;
}

/* A list's bins are few and far between, so the empty ones are passed over in words. */
static void spread_list(struct spread *spread, struct range range)
{
    uint32_t size = 0;
    uint64_t total = 0;
    for (size_t word = range.low / 64; word <= range.high / 64; word++)
        EACH_BIT(bin, in_use(spread->listed + 64 * word), word)
        {
            spread->bins[size] = (uint16_t)bin;
            spread->up_to[size++] = total += spread->listed[bin];
            spread->listed[bin] = 0;
        }
    spread->size = size;
    spread->total = total;
}

static void spread_histogram(struct spread *spread, const struct tally *tally, struct range range)
{
    unsigned first = MIN(range.low, tally->first);
    unsigned end = MAX(range.high + 1, (unsigned)tally->first + tally->bins);
    uint32_t size = 0;
    uint64_t total = 0;
    for (unsigned bin = first; bin < end; bin++) {
        uint64_t count = spread->listed[bin];
        unsigned at = bin - tally->first;
        if (at < tally->bins)
            count += tally->counts[at] + (tally->carries ? (uint64_t)tally->carries[at] << 16 : 0);
        spread->listed[bin] = 0;
        spread->bins[size] = (uint16_t)bin;
        spread->up_to[size] = total += count;
        size += count > 0;
    }
    spread->size = size;
    spread->total = total;
}

void tally_spread(const struct tally *tally, struct spread *spread)
{
    struct range range = range_of(tally->list, tally->listed);
    for (size_t i = 0; i < tally->listed; i++)
        if (!range.has_none || tally->list[i] != MEAN_NONE)
            spread->listed[bin_of(tally->list[i])]++;
    tally->bins ? spread_histogram(spread, tally, range) : spread_list(spread, range);
}

/* Numbers are stored seven bits to a byte, lowest first; the top bit says that more follow. */
enum { MORE = 128, NUMBER_BYTES = 5 };

static uint8_t *put_number(uint8_t *to, uint32_t number)
{
    for (; number >= MORE; number /= MORE) *to++ = (uint8_t)(number | MORE);
    *to++ = (uint8_t)number;
    return to;
}

static bool get_number(const struct bytes *from, size_t *at, uint64_t *number)
{
    *number = 0;
    for (int i = 0; i < NUMBER_BYTES && *at < from->size; i++) {
        uint8_t byte = from->data[(*at)++];
        *number |= (uint64_t)(byte % MORE) << 7 * i;
        if (byte < MORE) return true;
    }
    return false;
}

void spread_encode(const struct spread *spread, struct bytes *to)
{
    RESERVE(to->data, to->capacity, to->size + NUMBER_BYTES * (1 + 2 * (size_t)spread->size));
    uint8_t *end = put_number(to->data + to->size, spread->size);
    for (uint32_t i = 0, last = 0; i < spread->size; last = spread->bins[i++])
        end = put_number(put_number(end, spread->bins[i] - last),
                         (uint32_t)(spread->up_to[i] - spread_below(spread, i)));
    to->size = (size_t)(end - to->data);
}

bool tally_add_encoded(struct tally *tally, const struct bytes *from, size_t *at)
{
    uint64_t size, bin = 0, step, count;
    if (!get_number(from, at, &size) || size > TALLY_BINS) return false;
    while (size--) {
        if (!get_number(from, at, &step) || !get_number(from, at, &count) ||
            (bin += step) >= TALLY_BINS)
            return false;
        if (!tally) continue;
        if (bin - tally->first >= tally->bins)
            cover(tally, (unsigned)bin, (unsigned)MIN(bin + size, TALLY_BINS - 1));
        size_t place = bin - tally->first;
        count +=
            tally->counts[place] + (tally->carries ? (uint64_t)tally->carries[place] << 16 : 0);
        if (count > TALLY_MOST) return false;
        tally->counts[place] = (uint16_t)count;
        if (count >> 16) carries_of(tally)[place] = (uint16_t)(count >> 16);
    }
    return true;
}
