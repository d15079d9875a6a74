/* What selectvar's networks are told about a variant. */
#ifndef COALPIPE_ANALYSIS_SELECTION_FEATURES_H
#define COALPIPE_ANALYSIS_SELECTION_FEATURES_H

#include "analysis/ages/dating.h"
#include "analysis/selection/diversity.h"

/* First come its circumstances, on which the test is conditioned. The rest is evidence. */
enum { OWN_CIRCUMSTANCES = 23, CIRCUMSTANCES = OWN_CIRCUMSTANCES + CHUNK_FEATURES };
enum {
    OWN_EVIDENCE = 18,
    SWEEP_FEATURES = CIRCUMSTANCES + OWN_EVIDENCE + PAIR_FEATURES + GENOTYPE_FEATURES
};

/* The site at a target, or one beside it. The chunk must have sites. */
uint32_t site_near(const struct chunk *chunk, const struct target *target);

/* For a target that was tallied. False if no pair of its carriers was. `spreads` are scratch, and
 * zeroed at first. */
bool sweep_features(const struct dating *dating, const struct local_diversity *diversity,
                    size_t target, struct spread spreads[SIDES], float features[SWEEP_FEATURES]);

#endif
