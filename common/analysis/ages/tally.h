/* The TMRCAs of one class of pairs at one variant, in memory that does not grow with their number.
 * Codes wait in a list; a long list is emptied into a histogram, whose bins are MEAN_GRAIN wide. */
#ifndef COALPIPE_ANALYSIS_AGES_TALLY_H
#define COALPIPE_ANALYSIS_AGES_TALLY_H

#include <stdbool.h>

#include "stream/batch.h"
#include "stream/codes.h"

enum { TALLY_BINS = MEAN_CODES / MEAN_GRAIN + 1, CODES_PER_CACHE_LINE = 32 };
#define TALLY_MOST UINT32_MAX

/* Zeroed is empty. */
struct tally {
    uint16_t *list;
    uint16_t *counts, *carries; /* halves of the counts of `bins` bins from `first`, or NULL */
    uint16_t listed, capacity, first, bins;
};

/* The bins that are in use, ascending. */
struct spread {
    uint32_t size;
    uint64_t total;
    uint16_t bins[TALLY_BINS + 1];
    uint32_t counts[TALLY_BINS + 1];
};

void tally_add(struct tally *tally, const uint16_t *codes, size_t count);
static inline void tally_add_one(struct tally *tally, uint16_t code)
{
    if (tally->listed < tally->capacity)
        tally->list[tally->listed++] = code;
    else
        tally_add(tally, &code, 1);
}

void tally_clear(struct tally *tally);

/* Fetch what tally_add will soon need, which would otherwise come one miss at a time. */
static inline void tally_prefetch(const struct tally *tally)
{
    if (tally->list) __builtin_prefetch(tally->list + tally->listed, 1);
    for (size_t i = 0; !tally->list && i < tally->bins; i += CODES_PER_CACHE_LINE)
        __builtin_prefetch(tally->counts + i, 1);
}

/* Likewise for tally_spread. */
static inline void tally_prefetch_all(const struct tally *tally)
{
    for (size_t i = 0; i < tally->listed; i += CODES_PER_CACHE_LINE)
        __builtin_prefetch(tally->list + i);
    for (size_t i = 0; i < tally->bins; i += CODES_PER_CACHE_LINE)
        __builtin_prefetch(tally->counts + i);
}

/* Codes that are MEAN_NONE are left out. */
void tally_spread(const struct tally *tally, struct spread *spread);

void spread_encode(const struct spread *spread, struct bytes *to);
/* Add an encoded spread, unless `tally` is NULL, and move *at past it. False if the bytes are not
 * one. */
bool tally_add_encoded(struct tally *tally, const struct bytes *from, size_t *at);

static inline double bin_log_time(double bin)
{
    return M_LN2 * (bin * MEAN_GRAIN / MEAN_PER_OCTAVE - MEAN_OFFSET);
}

#endif
