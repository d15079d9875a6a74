/* A few informative pairs for each haplotype, so that dating costs time linear in the sample. */
#ifndef COALPIPE_CHUNKING_PAIRS_NEAR_H
#define COALPIPE_CHUNKING_PAIRS_NEAR_H

#include "stream/batch.h"

enum { NEAR_USUAL = 8, NEAR_MOST = 1000 };

/* The first `near` pairs have ROLE_NEAR and the rest ROLE_PLAIN. Each part ascends by a, then b,
 * with a < b, and no pair occurs twice. The caller frees `pairs`. */
struct near_pairs {
    struct pair *pairs;
    size_t near, count;
};

/* Pair each present haplotype with up to `k` that match it longest over the chunk, and with k / 2,
 * rounded up, random others. Reads the chunk's frame, sites, genotypes and presence. */
struct near_pairs near_pairs_choose(const struct chunk *chunk, uint32_t haplotypes, uint32_t k,
                                    uint64_t seed);

#endif
