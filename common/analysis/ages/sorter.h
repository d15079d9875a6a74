/* Sorting the TMRCAs of each batch into the tallies of the variants being dated. A singleton has no
 * concordant pair, and its phase cannot be trusted, so that side tallies the pairs of the other
 * haplotype in its carrier's sample. */
#ifndef COALPIPE_ANALYSIS_AGES_SORTER_H
#define COALPIPE_ANALYSIS_AGES_SORTER_H

#include "analysis/ages/subsample.h"
#include "popgen/columns.h"
#include "simd/isa.h"
#include "stream/merge.h"

/* Which pairs are tallied: those of subsample.h; all; or those, and the others apart. */
enum tallying { TALLY_SUBSAMPLE, TALLY_ALL, TALLY_BOTH };
enum stratum { SUBSAMPLE, OTHERS, STRATA };

/* A bit for each of up to STRIP_BITS targets: number t is bit t / STRIP_WORDS of word
 * t % STRIP_WORDS, so that transposing a strip puts them in order. */
typedef uint64_t target_set[STRIP_WORDS];

struct strip_sets {
    _Alignas(64) target_set singletons;
    target_set admitting[SIDES][RANKS]; /* those whose subsample takes a pair of that rank */
};

struct sorter {
    size_t targets, strata;
    struct tally (*tallies[STRATA])[SIDES]; /* by target */
    uint16_t *lists;                        /* of all the tallies */
    uint32_t *rows;                         /* of the tile, by target */
    uint8_t (*least_ranks)[SIDES];

    /* Targets whose derived allele has a list of carriers are found from the haplotypes. */
    struct rare_alleles rare;
    bool *is_singleton;
    bool any_rare;

    /* The others go in strips, with a target_set for each haplotype. */
    uint32_t *common;
    size_t common_count, strips, blocks; /* a block is 64 haplotypes */
    struct strip *derived, *missing;     /* by strip and block; `missing` may be NULL */
    struct strip_sets *sets;
    /* For each set of eight pairs, the bytes of its members' codes, moved to the front. */
    _Alignas(16) uint8_t shuffles[256][16];
};

/* A chunk without rows, which is a summary's, gets empty tallies and can take no batches. */
void sorter_init(struct sorter *sorter, const struct chunk *chunk, enum pair_choice pairs,
                 const struct columns *columns, const struct target *targets, size_t count,
                 enum tallying tallying);
void sorter_free(struct sorter *sorter);

/* Sort all the batches of the merge's current chunk. Returns 0, or -1 after reporting. */
int sorter_read(struct sorter *sorter, struct merge *merge, int threads);

/* Batches are gathered so that a tally is fetched into the cache once for several. */
enum { MOST_GATHERED = 32 };
struct lot {
    struct batch batches[MOST_GATHERED];
    uint8_t ranks[MOST_GATHERED][BATCH_PAIRS][SIDES];
    size_t count;
};

/* Fill in the ranks of its pairs. */
void lot_rank(struct lot *lot);

/* Sort for the common targets in one strip: those from STRIP_BITS * strip on. */
typedef void sorter_add_fn(struct sorter *sorter, const struct lot *lot, size_t strip,
                           enum stratum stratum);
ISA_DECLARE(sorter_add_fn, sorter_add);

/* Likewise for all the rare ones. */
void sorter_add_rare(struct sorter *sorter, const struct lot *lot);

#endif
