/* The four-gamete test (Hudson and Kaplan 1985). Two alleles on one tree have nested or disjoint
 * carriers, so all four combinations of them show a recombination, a repeated mutation or an error.
 */
#ifndef COALPIPE_POPGEN_GAMETES_H
#define COALPIPE_POPGEN_GAMETES_H

#include "base/memory.h"
#include "stream/genotypes.h"

/* Haplotypes called at both alleles, by which of the two they carry. */
struct gametes {
    int32_t both, first, second, neither;
};

static inline struct gametes gametes_of(int32_t both, int32_t first, int32_t second, int32_t called)
{
    return (struct gametes){both, first - both, second - both, called - first - second + both};
}

static inline int32_t gametes_rarest(struct gametes g)
{
    return MIN(MIN(g.both, g.neither), MIN(g.first, g.second));
}

static inline int32_t listed_in(struct allele allele, const uint64_t *row)
{
    int32_t count = 0;
    for (const uint32_t *h = allele.list; row && h != allele.list_end; h++)
        count += bit_at(row, *h);
    return count;
}

static inline int32_t rows_in_common(const uint64_t *a, const uint64_t *b, size_t length)
{
    int32_t count = 0;
    for (size_t w = 0; w < length; w++) count += __builtin_popcountll(a[w] & b[w]);
    return count;
}

/* How many of an allele's carriers are in a row, which may be NULL. */
static inline int32_t carriers_in(struct allele allele, const uint64_t *row, size_t length)
{
    return allele.row && row ? rows_in_common(allele.row, row, length) : listed_in(allele, row);
}

static inline int32_t carriers_in_common(struct allele a, struct allele b, size_t length)
{
    if (a.row || b.row) return b.row ? carriers_in(a, b.row, length) : listed_in(b, a.row);
    int32_t count = 0;
    while (a.list != a.list_end && b.list != b.list_end) {
        uint32_t first = *a.list, second = *b.list;
        count += first == second;
        a.list += first <= second;
        b.list += second <= first;
    }
    return count;
}

/* `present` haplotypes exist, of which `in_a` and `in_b` carry the two alleles. */
static inline struct gametes count_gametes(struct allele a, struct allele b, size_t length,
                                           int32_t in_a, int32_t in_b, int32_t present)
{
    const uint64_t *some = a.missing ? a.missing : b.missing, *other = b.missing ? b.missing : some;
    for (size_t w = 0; some && w < length; w++) present -= __builtin_popcountll(some[w] | other[w]);
    return gametes_of(carriers_in_common(a, b, length), in_a - carriers_in(a, b.missing, length),
                      in_b - carriers_in(b, a.missing, length), present);
}

#endif
