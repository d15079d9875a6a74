#include "ages/tally.h"

#include <stdlib.h>
#include <string.h>

/* Capacities run 96, 224, 480: lists of a power of two would collide in the cache. */
enum { SHORTEST_LIST = 96, LIST_PADDING = 32, LONGEST_LIST = 480 };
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

/* The lowest and highest bins of the listed codes; false if all are MEAN_NONE. */
static bool listed_range(const struct tally *tally, unsigned *low, unsigned *high)
{
    uint16_t below_least = UINT16_MAX, most = 0;
    for (size_t i = 0; i < tally->listed; i++) {
        uint16_t code = tally->list[i], below = (uint16_t)(code - 1); /* MEAN_NONE wraps round */
        below_least = MIN(below_least, below);
        most = MAX(most, code);
    }
    *low = bin_of((uint16_t)(below_least + 1));
    *high = bin_of(most);
    return most != MEAN_NONE;
}

static uint16_t *carries_of(struct tally *tally)
{
    if (!tally->carries) tally->carries = NEW(uint16_t, tally->bins);
    return tally->carries;
}

static void empty_list(struct tally *tally)
{
    /* The counts have long left the cache, and would come back one miss at a time. */
    for (size_t i = 0; i < tally->bins; i += CODES_PER_CACHE_LINE)
        __builtin_prefetch(tally->counts + i, 1);
    unsigned low, high;
    if (listed_range(tally, &low, &high)) cover(tally, low, high);
    const uint16_t *list = tally->list;
    uint16_t *counts = tally->counts;
    for (size_t i = 0, listed = tally->listed, first = tally->first; i < listed; i++) {
        size_t at = bin_of(list[i]) - first;
        if (list[i] != MEAN_NONE && ++counts[at] == 0) carries_of(tally)[at]++;
    }
    tally->listed = 0;
}

void tally_make_room(struct tally *tally)
{
    if (tally->capacity < LONGEST_LIST) {
        tally->capacity = (uint16_t)MAX(SHORTEST_LIST, 2 * tally->capacity + LIST_PADDING);
        tally->list = xrealloc(tally->list, tally->capacity, sizeof *tally->list);
    } else {
        empty_list(tally);
    }
}

void tally_clear(struct tally *tally)
{
    free(tally->list);
    free(tally->counts);
    free(tally->carries);
    *tally = (struct tally){0};
}

void tally_spread(const struct tally *tally, struct spread *spread)
{
    unsigned first = TALLY_BINS, end = 0, low, high;
    if (listed_range(tally, &low, &high)) {
        first = low;
        end = high + 1;
    }
    if (tally->bins) {
        first = MIN(first, tally->first);
        end = MAX(end, (unsigned)tally->first + tally->bins);
    }
    uint32_t *counts = spread->counts, size = 0;
    uint64_t total = 0;
    if (first < end) memset(counts + first, 0, (end - first) * sizeof *counts);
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

bool tally_add_encoded(struct tally *tally, const struct bytes *from, size_t *at)
{
    uint64_t size, bin = 0, step, count;
    if (!get_number(from, at, &size)) return false;
    for (uint64_t i = 0; i < size; i++) {
        if (!get_number(from, at, &step) || !get_number(from, at, &count)) return false;
        if ((bin += step) >= TALLY_BINS) return false;
        cover(tally, (unsigned)bin, (unsigned)bin);
        size_t place = bin - tally->first;
        count +=
            tally->counts[place] + (tally->carries ? (uint64_t)tally->carries[place] << 16 : 0);
        if (count > TALLY_MOST) return false;
        tally->counts[place] = (uint16_t)count;
        if (count >> 16) carries_of(tally)[place] = (uint16_t)(count >> 16);
    }
    return true;
}
