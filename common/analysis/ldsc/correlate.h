/* The inner loop of LD scores: what one chunk adds to the scores of a tile of 128 SNPs.
 *
 * The tile holds its genotypes person by person, four bits a SNP, so that one person is one cache
 * line and one addition serves all 128 SNPs. The cost of a chunk's SNP is then in proportion to its
 * minor allele count, which for most is small. A lane is a SNP of the tile, so every instruction
 * set adds in the same order and gives the same bits. */
#ifndef COALPIPE_ANALYSIS_LDSC_CORRELATE_H
#define COALPIPE_ANALYSIS_LDSC_CORRELATE_H

#include "analysis/ldsc/snp_chunk.h"
#include "simd/isa.h"

/* Arrays start on cache lines. SNP s is in word s % ROW_WORDS of a row, at bit s / ROW_WORDS * 4.
 */
struct tile {
    size_t people, columns;
    uint32_t *copies, *missing; /* a row for each person, and an empty one */
    bool has_missing;
    double *means, *scales;
    double *r2;     /* scratch: TILE_SNPS for each SNP of a chunk */
    double *scores; /* TILE_SNPS for each annotation */
};

/* The tile's SNPs from `from` up to `to` have the chunk in their windows. */
typedef void correlate_fn(struct tile *tile, const struct snp_chunk *chunk, size_t from, size_t to);
ISA_DECLARE(correlate_fn, correlate);

#endif
