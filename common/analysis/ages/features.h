/* What the networks are told about a variant. Times are logs, in units of 2·Ne generations, less
 * the prior's mean log age, so that one network serves any population. */
#ifndef COALPIPE_ANALYSIS_AGES_FEATURES_H
#define COALPIPE_ANALYSIS_AGES_FEATURES_H

#include "analysis/ages/prior.h"
#include "analysis/ages/rule.h"
#include "analysis/ages/surroundings.h"

enum { OWN_FEATURES = 18, CHUNK_FEATURES = 10 + HISTORY_MARKS, LONE_REACHES = 4 };
enum {
    SAMPLE_FEATURES = OWN_FEATURES + CHUNK_FEATURES + LONE_REACHES + 1,
    GENOTYPE_FEATURES = SAMPLE_FEATURES + SURROUNDINGS,
    SIDE_FEATURES = 19,
    PAIR_FEATURES = SIDES * SIDE_FEATURES + 1,
    AGE_FEATURES = GENOTYPE_FEATURES + PAIR_FEATURES /* those of pairs are 0 where none is used */
};

/* Set the first two in a zeroed one, then use it for chunk after chunk. */
struct sample_context {
    const struct header *header;
    bool is_array; /* even if the header does not say so */

    const struct chunk *chunk;
    struct prior prior;
    struct columns columns;
    struct neighbourhood shared;
    surroundings_fn *surroundings;
    struct rare_alleles singletons; /* by the first haplotype of their sample */
    double mean_age;                /* of the samples */
    float features[CHUNK_FEATURES];
};

static inline bool sample_is_array(const struct sample_context *sample)
{
    return sample->is_array || sample->header->design == DESIGN_ARRAY;
}

/* Borrows the chunk. */
void sample_context_update(struct sample_context *sample, const struct chunk *chunk);
void sample_context_free(struct sample_context *sample);

/* In generations; 0 if the samples have no ages. */
double oldest_carrier(const struct sample_context *sample, const struct target *target);

/* The target must not be fixed. */
void genotype_features(const struct sample_context *sample, const struct target *target,
                       float features[GENOTYPE_FEATURES]);
void pair_features(const struct sample_context *sample, const struct target *target,
                   const struct spread spreads[SIDES], const struct bound bounds[SIDES],
                   float features[PAIR_FEATURES]);

/* A target as the polarity network sees it: its minor allele, with nothing given. */
struct target unpolarised(struct target target);

/* That the target's allele is the derived one, from its frequency alone. */
float prior_log_odds(const struct sample_context *sample, const struct target *target);

#endif
