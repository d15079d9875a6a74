#include "analysis/ages/tally.h"

#include <stdlib.h>
#include <string.h>

/* A list this long is as large as a histogram. Once there is one, only a few codes at a time are
 * worth listing, since counting them would miss the cache for each. */
enum { LONGEST_LIST = 768, SHORTEST_LIST = 28, FEW_CODES = 48 };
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

static void empty_list(struct tally *tally)
{
    uint16_t *list = tally->list;
    size_t listed = tally->listed;
    tally->list = NULL;
    tally->listed = tally->capacity = 0;
    tally_prefetch(tally);
    count_codes(tally, list, listed);
    free(list);
}

void tally_add(struct tally *tally, const uint16_t *codes, size_t count)
{
    size_t listed = tally->listed + count;
    if (listed > LONGEST_LIST || (tally->bins && count > FEW_CODES)) {
        if (tally->list) empty_list(tally);
        count_codes(tally, codes, count);
        return;
    }
    if (!tally->list || listed > tally->capacity) {
        tally->capacity = (uint16_t)MIN(SHORTEST_LIST + 3 * listed, LONGEST_LIST);
        tally->list = xrealloc(tally->list, tally->capacity, sizeof *tally->list);
    }
    memcpy(tally->list + tally->listed, codes, count * sizeof *codes);
    tally->listed = (uint16_t)listed;
}

void tally_clear(struct tally *tally)
{
    free(tally->list);
    free(tally->counts);
    free(tally->carries);
    *tally = (struct tally){0};
}

/* A list's bins are few and far between, so those in use are marked, and the rest never read. */
static void spread_list(const struct tally *tally, struct spread *spread)
{
    uint64_t used[TALLY_BINS / 64 + 1] = {0};
    uint32_t *counts = spread->counts, size = 0, total = 0;
    for (size_t i = 0; i < tally->listed; i++) counts[bin_of(tally->list[i])] = 0;
    for (size_t i = 0; i < tally->listed; i++) {
        if (tally->list[i] == MEAN_NONE) continue;
        unsigned bin = bin_of(tally->list[i]);
        used[bin / 64] |= (uint64_t)1 << bin % 64;
        counts[bin]++;
        total++;
    }
    struct range range = range_of(tally->list, tally->listed);
    for (unsigned word = range.low / 64; word <= range.high / 64; word++)
        for (uint64_t left = used[word]; left; left &= left - 1) {
            spread->bins[size] = (uint16_t)(64 * word + (unsigned)__builtin_ctzll(left));
            counts[size] = counts[spread->bins[size]];
            size++;
        }
    counts[size] = 0;
    spread->size = size;
    spread->total = total;
}

void tally_spread(const struct tally *tally, struct spread *spread)
{
    if (!tally->bins) {
        spread_list(tally, spread);
        return;
    }
    struct range range = range_of(tally->list, tally->listed);
    unsigned first = MIN(range.low, tally->first);
    unsigned end = MAX(range.high + 1, (unsigned)tally->first + tally->bins);
    uint32_t *counts = spread->counts, size = 0;
    uint64_t total = 0;
    memset(counts + first, 0, (end - first) * sizeof *counts);
    for (size_t i = 0; i < tally->bins; i++) counts[tally->first + i] = tally->counts[i];
    for (size_t i = 0; tally->carries && i < tally->bins; i++)
        counts[tally->first + i] += (uint32_t)tally->carries[i] << 16;
    for (size_t i = 0; i < tally->listed; i++)
        if (tally->list[i] != MEAN_NONE) counts[bin_of(tally->list[i])]++;
    for (unsigned bin = first; bin < end; bin++) {
        uint32_t count = counts[bin];
        spread->bins[size] = (uint16_t)bin;
        counts[size] = count;
        size += count > 0;
        total += count;
    }
    counts[size] = 0;
    spread->size = size;
    spread->total = total;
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
        end = put_number(put_number(end, spread->bins[i] - last), spread->counts[i]);
    to->size = (size_t)(end - to->data);
}

static bool spread_decode(struct spread *spread, const struct bytes *from, size_t *at)
{
    uint64_t size, bin = 0, step, count;
    if (!get_number(from, at, &size) || size > TALLY_BINS) return false;
    for (spread->size = 0; spread->size < size; spread->size++) {
        if (!get_number(from, at, &step) || !get_number(from, at, &count)) return false;
        if ((bin += step) >= TALLY_BINS || count > TALLY_MOST) return false;
        spread->bins[spread->size] = (uint16_t)bin;
        spread->counts[spread->size] = (uint32_t)count;
    }
    return true;
}

bool tally_add_encoded(struct tally *tally, const struct bytes *from, size_t *at)
{
    struct spread spread;
    if (!spread_decode(&spread, from, at)) return false;
    if (!tally) return true;
    if (spread.size) cover(tally, spread.bins[0], spread.bins[spread.size - 1]);
    for (uint32_t i = 0; i < spread.size; i++) {
        size_t place = spread.bins[i] - tally->first;
        uint64_t count = (uint64_t)spread.counts[i] + tally->counts[place];
        if (tally->carries) count += (uint64_t)tally->carries[place] << 16;
        if (count > TALLY_MOST) return false;
        tally->counts[place] = (uint16_t)count;
        if (count >> 16) carries_of(tally)[place] = (uint16_t)(count >> 16);
    }
    return true;
}
