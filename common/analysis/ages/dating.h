/* Dating the variants of one chunk: choose and polarise them, tally their pairs, estimate. */
#ifndef COALPIPE_ANALYSIS_AGES_DATING_H
#define COALPIPE_ANALYSIS_AGES_DATING_H

#include "analysis/ages/features.h"
#include "analysis/ages/row.h"
#include "analysis/ages/sorter.h"

struct estimator {
    const float *weights; /* of the age network; NULL for the paper's rule */
    bool uses_pairs;
};

struct estimate {
    double ages[AGE_FIGURES];
    struct bound bounds[SIDES];
};

/* Set `sample.header`, `threads` and `tallying` in a zeroed one, then use it for chunk after chunk.
 */
struct dating {
    struct sample_context sample;
    int threads;
    enum tallying tallying;
    struct target *targets;
    size_t count;
    uint32_t *target_of; /* by variant, or NO_INDEX */
    struct sorter sorter;
    struct estimate *estimates; /* by target */
};

void dating_free(struct dating *dating);

/* Borrows the chunk. `wanted` marks the variants to date; NULL marks all. */
void dating_choose(struct dating *dating, const struct chunk *chunk, const bool *wanted);
/* Infer the derived allele wherever it is unknown, or the one given is in doubt. */
void dating_polarise(struct dating *dating);
/* Tally all the batches of the merge's current chunk, which a summary does not have. */
int dating_tally(struct dating *dating, struct merge *merge);
void dating_estimate(struct dating *dating, struct estimator estimator);
struct age_row dating_row(const struct dating *dating, uint32_t variant);

/* The polarities and both strata of tallies, as a summary's payload. Adding one yields false if it
 * is not of these targets. The first that is added decides which alleles are derived. Those of
 * version 1 have all their pairs in one stratum. */
void dating_encode(const struct dating *dating, struct bytes *payload);
bool dating_add_encoded(struct dating *dating, const struct bytes *payload, size_t strata,
                        bool first);

/* The steps of dating_estimate for one target. */
void dating_bounds(const struct dating *dating, size_t target, struct spread spreads[SIDES],
                   struct bound bounds[SIDES]);

#endif
