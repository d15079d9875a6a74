/* A network's architecture, read from the lines that coalpipe-model(5) describes.
 *
 * It has two towers, each a chain of layers. The pair tower runs along the bins, once for each
 * pair. The site tower, which may be empty, runs along the sites, once for all pairs, on what the
 * whole sample says about each; and `pick` layers bring its output into the pair tower. */
#ifndef COALPIPE_TMRCA_CNN_NETWORK_H
#define COALPIPE_TMRCA_CNN_NETWORK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <htslib/kstring.h>

#include "tmrca/cnn/inputs.h"

enum { NETWORK_TASKS = 2, MOST_LAYERS = 48 };

enum layer_kind { LAYER_CONV, LAYER_NORM, LAYER_PICK };
enum loss_kind { LOSS_GAMMA, LOSS_PAPER };

struct layer {
    enum layer_kind kind;
    size_t inputs, outputs, width, dilation;
    bool relu, residual;
    size_t margin;  /* sites or bins lost at each end by this layer and those before it */
    size_t first;   /* its first parameter; for a pick, its first channel of the site tower */
    size_t running; /* a norm's first running statistic */
};

struct tower {
    struct layer layers[MOST_LAYERS];
    size_t count, inputs, outputs, margin;
};

/* Parameters are in the order of the layers, site tower first; then come the two task weights of
 * the paper's loss, and then the running statistics. */
struct network {
    struct input_set inputs;
    enum loss_kind loss;
    struct tower site, pair;
    size_t weights; /* parameters of the layers */
    size_t trained; /* those and the task weights */
    size_t total;
};

/* `name` is for messages. */
int network_parse(struct network *network, const char *text, const char *name);
void network_format(const struct network *network, kstring_t *text);

/* The input channel that the first output corrects, or -1. */
static inline int network_baseline(const struct network *network)
{
    return network->loss == LOSS_GAMMA && inputs_use_filter(&network->inputs) ? PAIR_FILTER_MEAN
                                                                              : -1;
}

/* Whether the format's first version has words for all of it. */
bool network_is_plain(const struct network *network);

size_t layer_parameters(const struct layer *layer);
size_t tower_widest(const struct tower *tower);     /* in channels */
size_t tower_multiplies(const struct tower *tower); /* for each site or bin */

/* Fill `parameters` as PyTorch would. */
void network_initialise(const struct network *network, uint64_t seed, float *parameters);

#endif
