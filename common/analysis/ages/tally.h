/* The TMRCAs of one class of pairs at one variant, in memory that does not grow with their number.
 * Codes wait in a list; a full list is emptied into a histogram, whose bins are MEAN_GRAIN wide. */
#ifndef COALPIPE_ANALYSIS_AGES_TALLY_H
#define COALPIPE_ANALYSIS_AGES_TALLY_H

#include <stdbool.h>

#include "stream/batch.h"
#include "stream/codes.h"

enum { TALLY_BINS = MEAN_CODES / MEAN_GRAIN + 1, CODES_PER_CACHE_LINE = 32 };
#define TALLY_MOST UINT32_MAX

/* Zeroed is empty, and has no list. */
struct tally {
    uint16_t *list;             /* borrowed room for `capacity` codes */
    uint16_t *counts, *carries; /* halves of the counts of `bins` bins from `first`, or NULL */
    uint16_t listed, capacity, first, bins;
};

/* The bins that are in use, ascending, each with the codes in it and in those before. The rest of
 * the struct is scratch, which must be zero at first. */
struct spread {
    uint32_t size;
    uint64_t total;
    uint16_t bins[TALLY_BINS + 1];
    uint64_t up_to[TALLY_BINS + 1];
    uint16_t listed[TALLY_BINS + 64];
};

static inline uint64_t spread_below(const struct spread *spread, uint32_t index)
{
    return index ? spread->up_to[index - 1] : 0;
}

/* The room that a list should have, for about so many codes. */
size_t tally_room(double codes);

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
