/* Histories of population size: plain tables, and those of the programs in history_formats.h. */
#ifndef COALPIPE_FORMATS_HISTORY_H
#define COALPIPE_FORMATS_HISTORY_H

#include "popgen/history.h"

/* What some layouts need and do not say. */
struct history_hints {
    const char *population; /* or NULL */
    double generation_time; /* in years, or 0 */
    double mu;              /* or 0 */
    bool mu_is_assumed;     /* so that it gives way to the history's own */
    bool headerless;        /* two bare columns are generations and diploid sizes */
};

struct history {
    struct epoch *epochs; /* the first at generation 0; the caller frees them */
    uint32_t count;
    size_t capacity;
    double mu; /* the rate that goes with it, if that takes the place of an assumed one; or 0 */
};

static inline struct sizes history_sizes(const struct history *history)
{
    return (struct sizes){history->epochs, history->count};
}

/* States on stderr which units it read. */
int history_read(struct history *history, const char *path, const struct history_hints *hints);

#endif
