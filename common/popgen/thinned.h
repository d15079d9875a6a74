/* Telling SNP arrays and other thinned data from sequence, by how its common SNPs are linked. */
#ifndef COALPIPE_POPGEN_THINNED_H
#define COALPIPE_POPGEN_THINNED_H

#include "stream/chunk.h"

/* A SNP in the first few haplotypes of a file, which are enough for this. */
enum { SKETCH_WORDS = 4 };
struct sketch {
    uint64_t carriers[SKETCH_WORDS], called[SKETCH_WORDS];
};

enum { LINKED_LAGS = 5, LINKED_REACH = 1 << (LINKED_LAGS - 1), DISTANCE_BINS = 64 };

/* Zeroed is empty. */
struct linked_snps {
    uint32_t haplotypes;         /* the most with a call */
    uint64_t segregating;        /* SNPs that vary among them */
    double differences;          /* between two of them, on average */
    uint64_t tested, recombined; /* common SNPs after another; and those with all four gametes */
    struct {
        double pairs, correlation; /* the sum of its squares, less what sampling adds */
    } by_distance[DISTANCE_BINS];  /* in half octaves of Morgans */

    struct {
        struct sketch sketch;
        double morgans;
    } recent[LINKED_REACH];
    uint64_t run; /* of common SNPs on this contig; set it to 0 at the next */
};

void linked_snps_add(struct linked_snps *linked, const struct sketch *sketch, double morgans);

/* How many times more often neighbours have recombined than they would in sequence, for `snps` in
 * `bp` that have `rec_over_mu`. It is 0 if they are too few or too dense to tell. Ne plays no part.
 */
double linked_snps_excess(const struct linked_snps *linked, uint64_t snps, int64_t bp,
                          double rec_over_mu);

/* Ne by the decay of linkage disequilibrium, or 0 if there is too little of it. */
double linked_snps_ne(const struct linked_snps *linked);

/* By the header; or, in a stream whose header does not say, by the chunk. */
bool chunk_looks_thinned(const struct header *header, const struct chunk *chunk);

#endif
