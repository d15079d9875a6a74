/* What the networks are told about a variant. Times are logs, in units of 2·Ne generations, less
 * the prior's mean log age, so that one network serves any population. */
#ifndef COALPIPE_ANALYSIS_AGES_FEATURES_H
#define COALPIPE_ANALYSIS_AGES_FEATURES_H

#include "analysis/ages/prior.h"
#include "analysis/ages/sorter.h"
#include "analysis/ages/surroundings.h"

enum {
    SAMPLE_FEATURES = 15 + HISTORY_MARKS,
    GENOTYPE_FEATURES = SAMPLE_FEATURES + SURROUNDINGS,
    SIDE_FEATURES = 19,
    PAIR_FEATURES = SIDES * SIDE_FEATURES + 1,
    AGE_FEATURES = GENOTYPE_FEATURES + PAIR_FEATURES /* those of pairs are 0 where none is used */
};

struct sample_context {
    const struct header *header;
    struct prior prior;
    struct columns columns;
    struct neighbourhood shared;
};

/* The target must have a site, and both of its alleles carriers. */
void genotype_features(const struct sample_context *sample, const struct target *target,
                       float features[GENOTYPE_FEATURES]);
void pair_features(const struct sample_context *sample, const struct target *target,
                   const struct spread spreads[SIDES], const struct bound bounds[SIDES],
                   float features[PAIR_FEATURES]);

/* That the target's allele is the derived one, from its frequency alone. */
float prior_log_odds(const struct sample_context *sample, const struct target *target);

#endif
