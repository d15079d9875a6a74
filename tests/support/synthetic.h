/* Seeded, made-up headers and chunks for unit tests. */
#ifndef COALPIPE_TESTS_SYNTHETIC_H
#define COALPIPE_TESTS_SYNTHETIC_H

#include "base/random.h"
#include "stream/batch.h"

/* All pairs of samples S0, S1, ..., with Ne 10,000, in one shard. */
struct header synthetic_header(uint32_t samples);

/* In a sample of a thousand haplotypes or more, every other allele is rare, and has its carriers
 * among the first so many. */
enum { RARE_CARRIERS = 40 };

/* Haplotypes that are mosaics of a few founders, with a site about every 200 bp on contig chr1.
 * Every site is in the core, with a point and a variant. A share of the calls is `missing`. */
struct chunk synthetic_chunk(const struct header *header, uint32_t sites, double missing,
                             struct random *random);

/* Fill the batch with `count` random pairs. */
void synthetic_pairs(struct batch *batch, const struct header *header, uint32_t count,
                     struct random *random);

#endif
