/* Training data: chunks of streams with true TMRCAs, each with some of its pairs. The chunks'
 * images and the filter's posteriors are on the device, and the labels on the host. */
#ifndef COALPIPE_TMRCA_CNN_CORPUS_H
#define COALPIPE_TMRCA_CNN_CORPUS_H

#include "tmrca/cnn/engine.h"
#include "tmrca/cnn/panel.h"
#include "tmrca/cnn/scope.h"

/* Pairs drawn evenly from a stream's, or each haplotype with its closest relative among those
 * before it in a random order (Nait Saada et al. 2023). */
enum pair_kind { PAIRS_UNIFORM, PAIRS_RELATED, PAIR_KINDS };

struct example {
    struct pair pair;
    /* At one site of each part of a bin, the coded TMRCA less the samples' mean age; MEAN_NONE if
     * unknown. */
    uint16_t *truth;
};

struct training_chunk {
    struct panel panel; /* it loses its image to the device */
    struct scope scope;
    struct span labelled; /* bins */
    double morgans;
    struct example *examples[PAIR_KINDS];
    size_t counts[PAIR_KINDS];
    int image, posteriors, columns; /* as in struct window; uniform pairs have the first columns */
};

struct corpus {
    struct training_chunk **chunks;
    size_t count, capacity;
    cl_mem images, posteriors;
};

struct corpus_options {
    const struct network *network;
    const float *filter;     /* its constants */
    size_t most[PAIR_KINDS]; /* pairs to keep of each chunk */
    uint64_t seed;
    int threads;
};

/* Add the streams' chunks, in order. Free the corpus even if loading fails. */
int corpus_load(struct corpus *corpus, const char *const *paths, size_t count,
                const struct corpus_options *options);
void corpus_free(struct corpus *corpus);

/* Move about one chunk in twenty, and at least one, to `held`. */
int corpus_hold_out(struct corpus *corpus, struct corpus *held);

/* How many sites there are to 10 cM: the paper's window. */
double corpus_sites_in_window(const struct corpus *corpus);

/* Move the images to buffers of the engine's, and run the filter for every pair. */
int corpus_upload(struct corpus *corpus, struct engine *engine);

#endif
