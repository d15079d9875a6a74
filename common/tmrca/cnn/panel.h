/* A chunk made ready for a network: its bins and rows, and its image for the device. */
#ifndef COALPIPE_TMRCA_CNN_PANEL_H
#define COALPIPE_TMRCA_CNN_PANEL_H

#include "tmrca/cnn/network.h"
#include "tmrca/cnn/rows.h"

/* Zeroed is empty. Reuse one for many chunks: it keeps the image's memory. */
struct panel {
    struct site_bins bins;
    struct rows rows;
    struct image layout;
    int *image;             /* starts with the layout */
    size_t words, capacity; /* the first is a multiple of PLACE_WORDS */
};

/* `filter` is the default filter's constants, if the network's inputs use it. The chunk may be
 * sparse. */
int panel_build(struct panel *panel, const struct network *network, const float *filter,
                const struct header *header, const struct chunk *chunk);
void panel_free(struct panel *panel);

/* A window for the outputs at `count` bins from `first`. Its pairs have the columns from 0 on, and
 * the places are left at 0. */
struct window panel_window(const struct panel *panel, const struct network *network, size_t first,
                           size_t count);
void window_set_pairs(struct window *window, const struct pair *pairs, size_t count);

#endif
