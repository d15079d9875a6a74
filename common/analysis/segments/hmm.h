/* The work for each bin of a candidate: comparing two samples, and the passes of the hidden Markov
 * model. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_HMM_H
#define COALPIPE_ANALYSIS_SEGMENTS_HMM_H

#include "analysis/segments/bins.h"
#include "analysis/segments/model.h"
#include "simd/isa.h"

/* Two samples have four pairings: 2·i + j is copy i of the first with copy j of the second. */
enum { PAIRINGS = 4, FIRST_COPY = 2, SECOND_COPY = 1, ALL_PAIRINGS = (1 << PAIRINGS) - 1 };

struct observation {
    uint8_t differences[CLASSES], shared[CLASSES];
    uint8_t observed; /* out of WHOLLY_OBSERVED */
};

/* Two samples in one bin. */
struct comparison {
    struct observation pairings[PAIRINGS];
    uint8_t heterozygous[2]; /* sites in each sample, singletons aside */
};

/* Likelihoods of each state at one bin, on arbitrary scales. The chain is reversible, so the
 * posterior is the prior times all three. */
struct likelihoods {
    _Alignas(64) float left[STATES];
    float here[STATES], right[STATES];
};

struct posterior {
    float young;              /* the chance of being under the threshold */
    float log_time, variance; /* the mean of the logarithm, and its variance */
};

/* One pairing's bins. */
struct track {
    const struct bin *bins;
    const struct comparison *comparisons;
    size_t count;
    uint32_t pairing;
    struct likelihoods *likelihoods;
};

struct hmm_kernels {
    /* Fill in the pairings whose bits are set; if they all are, the heterozygous sites too. */
    void (*compare)(const struct binned *binned, struct pair samples, uint32_t pairings,
                    size_t first, size_t count, struct comparison *comparisons);
    /* Fill in the track's likelihoods. */
    void (*passes)(const struct pair_model *model, const struct track *track);
    /* Returns the highest chance of being young. Bins with less than the least get nothing else. */
    float (*posteriors)(const struct pair_model *model, const struct track *track,
                        float least_chance, struct posterior *posteriors);
    /* How much likelier the data are if two tracks change places in a bin, whose own are left out.
     */
    float (*exchange_ratio)(const struct pair_model *model, const struct likelihoods *one,
                            const struct likelihoods *other);
};
ISA_DECLARE(const struct hmm_kernels, hmm_kernels);

#endif
