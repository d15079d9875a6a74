/* What selectvar's networks are told about a variant. */
#ifndef COALPIPE_ANALYSIS_SELECTION_FEATURES_H
#define COALPIPE_ANALYSIS_SELECTION_FEATURES_H

#include "analysis/ages/dating.h"
#include "analysis/selection/diversity.h"
#include "analysis/selection/homozygosity.h"

/* First come its circumstances, on which the test is conditioned. The rest is evidence. */
enum { OWN_CIRCUMSTANCES = 23, CIRCUMSTANCES = OWN_CIRCUMSTANCES + CHUNK_FEATURES };
enum {
    LENGTH_FEATURES = 1 + 2 * LENGTH_MEASURES,
    OWN_EVIDENCE = 18 + LENGTH_FEATURES,
    SWEEP_FEATURES = CIRCUMSTANCES + OWN_EVIDENCE + PAIR_FEATURES
};

/* What all of a chunk's variants share. It borrows the sample, which has its chunk. */
struct sweep_context {
    struct local_diversity diversity;
    struct homozygosity homozygosity;
};

struct sweep_context sweep_context_of(const struct sample_context *sample);
void sweep_context_free(struct sweep_context *context);

/* The site at a target, or one beside it. The chunk must have sites. */
uint32_t site_near(const struct chunk *chunk, const struct target *target);

/* For a target that was tallied. False if no pair of its carriers was. `spreads` are scratch, and
 * zeroed at first. */
bool sweep_features(const struct dating *dating, const struct sweep_context *context, size_t target,
                    struct spread spreads[SIDES], float features[SWEEP_FEATURES]);

#endif
