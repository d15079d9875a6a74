/* A common variant has far more pairs than dating it needs. So pairs have ranks, of which each is
 * half as frequent as the one before, and a side of a variant uses those from some rank up. Ranks
 * depend on the haplotypes alone, so shards agree. */
#ifndef COALPIPE_ANALYSIS_AGES_SUBSAMPLE_H
#define COALPIPE_ANALYSIS_AGES_SUBSAMPLE_H

#include "analysis/ages/rule.h"
#include "analysis/ages/target.h"
#include "base/random.h"

enum { RANKS = 16 };

/* The pairs of a batch of all pairs have few ranks between them. Near neighbours that are
 * discordant are few and telling, so all are used. */
static inline unsigned pair_rank(struct pair pair, enum role role, enum side side)
{
    if (role == ROLE_NEAR && side == DISCORDANT) return RANKS - 1;
    uint32_t number = MIN(pair.a, pair.b) + (uint32_t)random_mix(MAX(pair.a, pair.b) / 64 + 1);
    return (unsigned)__builtin_ctz(number | 1U << (RANKS - 1));
}

/* The lowest rank that a side uses. */
unsigned least_rank(enum pair_choice choice, const struct target *target, enum side side);

/* About how many of a chunk's `pairs` a side has, of all ranks. */
double likely_pairs(enum pair_choice choice, double pairs, const struct target *target,
                    enum side side);

#endif
