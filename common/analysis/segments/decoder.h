/* From a candidate to its segments: undoing switch errors, finding where each pairing is young, and
 * cutting that where its ancestor changes. One decoder serves one thread. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_DECODER_H
#define COALPIPE_ANALYSIS_SEGMENTS_DECODER_H

#include "analysis/segments/candidates.h"

/* Bins of one track that seem to have one young ancestor. */
struct span {
    uint32_t pairing;
    size_t first, end;
};

/* A place where a young track may go on in the sample's other haplotype. */
struct switch_site {
    size_t bin;
    uint8_t copy;  /* FIRST_COPY or SECOND_COPY */
    float support; /* the odds of a switch error, over the rate of those */
};

struct span_rule {
    float least_chance;   /* of being young, in each bin */
    double least_morgans; /* of each part, for a span to be cut in two */
};

enum { ANCIENT_MODELS = 32 };

struct decoder {
    struct span_rule rule;
    const struct header *header;
    const struct parameters *parameters;
    const struct hmm_kernels *kernels;
    struct pair_model *modern, *ancient[ANCIENT_MODELS]; /* the latter for the latest ages */
    size_t ancient_made;

    /* Of the latest candidate. Track p has pairing p ^ switched[b] in bin b, as the VCF is phased.
     */
    const struct pair_model *model;
    const struct bin *bins;
    size_t count, capacity;
    bool ends_region;
    struct comparison *comparisons;
    uint8_t *switched;
    struct likelihoods *likelihoods[PAIRINGS];
    struct posterior *posteriors[PAIRINGS];
    struct span *spans;
    size_t span_count, span_capacity;
    struct switch_site *switches; /* all that were weighed, whether or not they were taken */
    size_t switch_count, switch_capacity;
};

/* Borrows its arguments. */
void decoder_init(struct decoder *decoder, const struct header *header,
                  const struct parameters *parameters, struct span_rule rule);
void decoder_free(struct decoder *decoder);

/* Find the candidate's spans. */
void decode_candidate(struct decoder *decoder, const struct candidate *candidate,
                      const struct bin_window *window);

static inline struct track decoder_track(const struct decoder *decoder, uint32_t pairing)
{
    return (struct track){decoder->bins, decoder->comparisons, decoder->count, pairing,
                          decoder->likelihoods[pairing]};
}

struct segment_evidence span_evidence(const struct decoder *decoder, const struct span *span);

#endif
