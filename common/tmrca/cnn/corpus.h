/* Training data in memory: chunks of streams with true TMRCAs, each with some of its pairs. */
#ifndef COALPIPE_TMRCA_CNN_CORPUS_H
#define COALPIPE_TMRCA_CNN_CORPUS_H

#include "tmrca/cnn/scope.h"

/* Pairs drawn evenly from a stream's, or each haplotype with its closest relative among those
 * before it in a random order (Nait Saada et al. 2023). */
enum pair_kind { PAIRS_UNIFORM, PAIRS_RELATED, PAIR_KINDS };

struct example {
    struct track track;
    uint16_t *truth; /* coded, at each of the chunk's sites; MEAN_NONE where it is not known */
};

struct lesson {
    struct chunk chunk;
    struct panel panel;
    struct scope scope;
    struct span labelled;
    struct example *examples[PAIR_KINDS];
    size_t counts[PAIR_KINDS];
};

struct corpus {
    struct lesson **lessons;
    size_t count, capacity;
};

struct corpus_options {
    const struct input_set *inputs;
    const struct bytes *filter; /* its constants */
    size_t most[PAIR_KINDS];    /* pairs to keep of each chunk */
    uint64_t seed;
    int threads;
};

/* Add the streams' chunks, in order. Free the corpus even if loading fails. */
int corpus_load(struct corpus *corpus, const char *const *paths, size_t count,
                const struct corpus_options *options);
void corpus_free(struct corpus *corpus);

/* Move about one lesson in twenty, and at least one, to `held`. */
int corpus_hold_out(struct corpus *corpus, struct corpus *held);

/* How many sites there are to 10 cM: the paper's window. */
double corpus_sites_in_window(const struct corpus *corpus);

#endif
