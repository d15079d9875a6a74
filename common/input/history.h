/* Histories of population size: generations and sizes, ASMC's .demo, SMC++'s CSV, and MSMC2's. */
#ifndef COALPIPE_INPUT_HISTORY_H
#define COALPIPE_INPUT_HISTORY_H

#include "stream/header.h"

/* What some layouts need and do not say. */
struct history_hints {
    const char *population; /* or NULL */
    double generation_time; /* in years, or 0 */
    double mu;              /* or 0 */
};

struct history {
    struct epoch *epochs; /* the first at generation 0; the caller frees them */
    uint32_t count;
    size_t capacity;
};

/* States on stderr which units it read. */
int history_read(struct history *history, const char *path, const struct history_hints *hints);

/* Half the mean TMRCA of two haplotypes. */
double history_ne(const struct history *history);

#endif
