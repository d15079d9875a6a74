#include "analysis/ages/subsample.h"

/* Up to so many haplotypes, every pair is used. */
enum { FEW_HAPLOTYPES = 128 };
/* The least that a side keeps: pairs for each haplotype, of all pairs; and pairs, of --near. */
static const double ALL_KEPT = 1.1, NEAR_KEPT = 150;
/* About how many pairs --near 8 has for each haplotype, and the share that are near neighbours. */
static const double NEAR_PAIRS = 10, NEAR_SHARE = 0.6;

static double chance_of(const struct target *target, enum side side)
{
    double share = (double)target->count / target->called;
    return side == CONCORDANT && target->count > 1 ? share * share : 2 * share * (1 - share);
}

/* Near neighbours are mostly concordant. */
double likely_pairs(enum pair_choice choice, double pairs, const struct target *target,
                    enum side side)
{
    double near = choice == PAIRS_NEAR && side == CONCORDANT ? NEAR_SHARE : 0;
    return pairs * fmax(chance_of(target, side), (1 - near) * chance_of(target, side) +
                                                     near * target->count / target->called);
}

unsigned least_rank(enum pair_choice choice, const struct target *target, enum side side)
{
    double n = target->called, surplus = 0;
    if (target->called <= FEW_HAPLOTYPES) return 0;
    if (choice == PAIRS_ALL)
        surplus = likely_pairs(choice, n * n / 2, target, side) / (ALL_KEPT * n);
    if (choice == PAIRS_NEAR)
        surplus = likely_pairs(choice, NEAR_PAIRS * n, target, side) *
                  (side == CONCORDANT ? 1 : 1 - NEAR_SHARE) / NEAR_KEPT;
    return surplus < 2 ? 0 : (unsigned)MIN(63 - __builtin_clzll((uint64_t)surplus), RANKS - 1);
}
