#include "analysis/ages/subsample.h"

/* Up to so many haplotypes, every pair is used. */
enum { FEW_HAPLOTYPES = 128 };
/* The least that a side keeps: pairs for each haplotype, of all pairs; and pairs, of --near. */
static const double ALL_KEPT = 1.5, NEAR_KEPT = 400;
/* About how many pairs --near 8 has for each haplotype. */
static const double NEAR_PAIRS = 6, PLAIN_PAIRS = 4;

unsigned least_rank(enum pair_choice pairs, const struct target *target, enum side side)
{
    double n = target->called, share = target->count / n, surplus = 0;
    double chance = side == CONCORDANT ? share * share : 2 * share * (1 - share);
    if (target->called <= FEW_HAPLOTYPES) return 0;
    if (pairs == PAIRS_ALL) surplus = chance * n / 2 / ALL_KEPT;
    if (pairs == PAIRS_NEAR)
        surplus =
            n * (PLAIN_PAIRS * chance + (side == CONCORDANT) * NEAR_PAIRS * share) / NEAR_KEPT;
    return surplus < 2 ? 0 : (unsigned)MIN(63 - __builtin_clzll((uint64_t)surplus), RANKS - 1);
}
