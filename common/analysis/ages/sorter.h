/* Sorting the TMRCAs of each batch into the tallies of the variants being dated. */
#ifndef COALPIPE_ANALYSIS_AGES_SORTER_H
#define COALPIPE_ANALYSIS_AGES_SORTER_H

#include "analysis/ages/rule.h"
#include "base/bits.h"
#include "popgen/columns.h"
#include "simd/isa.h"
#include "stream/merge.h"

/* A variant to be dated. A singleton has no concordant pair, and its phase cannot be trusted, so
 * that side tallies the pairs of the other haplotype in its carrier's sample. */
struct target {
    uint32_t variant, site; /* in the chunk; a fixed variant has no site */
    uint32_t count, called; /* of the allele taken as derived */
    bool flipped;           /* that allele is the one which the site's carriers lack */
    float log_odds;         /* that it is derived, if inferred; else 0 */
};

/* Targets go in strips of STRIP_BITS. In a haplotype's STRIP_WORDS words, target t of the strip is
 * bit t / STRIP_WORDS of word t % STRIP_WORDS, so that transposing puts the targets in order. */
struct sorter {
    size_t targets, strips, blocks;  /* a block is 64 haplotypes */
    struct strip *derived, *missing; /* by strip and block; `missing` may be NULL */
    uint64_t (*singletons)[STRIP_WORDS];
    uint32_t *rows; /* of the tile, by target */
    struct tally (*tallies)[SIDES];
    /* For each set of eight pairs, the bytes of its members' codes, moved to the front. */
    _Alignas(16) uint8_t shuffles[256][16];
};

/* A chunk without rows, which is a summary's, gets empty tallies and can take no batches. */
void sorter_init(struct sorter *sorter, const struct chunk *chunk, const struct columns *columns,
                 const struct target *targets, size_t count);
void sorter_free(struct sorter *sorter);

/* Sort all the batches of the merge's current chunk. Returns 0, or -1 after reporting. */
int sorter_read(struct sorter *sorter, struct merge *merge, int threads);

/* Batches are gathered so that a tally is fetched into the cache once for several. */
enum { MOST_GATHERED = 16 };
struct lot {
    struct batch batches[MOST_GATHERED];
    size_t count;
};

/* Sort for the targets in one strip: those from STRIP_BITS * strip on. */
typedef void sorter_add_fn(struct sorter *sorter, const struct lot *lot, size_t strip);
ISA_DECLARE(sorter_add_fn, sorter_add);

#endif
