/* What the population's history alone says about the age of a neutral mutation with a given number
 * of carriers (Griffiths and Tavaré 1998). Times are in units of 2·Ne generations. */
#ifndef COALPIPE_ANALYSIS_AGES_PRIOR_H
#define COALPIPE_ANALYSIS_AGES_PRIOR_H

#include "stream/header.h"

enum { HISTORY_MARKS = 8 };

struct prior_age {
    float log_branch; /* of the expected length of the branches with this many descendants */
    float log_mean, mean_log, sd_log;
};

struct prior {
    uint32_t haplotypes;
    struct prior_age *by_count; /* from 1 to haplotypes - 1 */
    /* At fixed chances of coalescence, the log of the time taken over that at a constant size. */
    float marks[HISTORY_MARKS];
};

/* `prior` is zeroed or holds an earlier one of the same header. At least two haplotypes. */
void prior_update(struct prior *prior, const struct header *header, uint32_t haplotypes);
void prior_free(struct prior *prior);

/* For `count` carriers among `called` haplotypes, which may be fewer than all. */
const struct prior_age *prior_at(const struct prior *prior, uint32_t count, uint32_t called);

#endif
