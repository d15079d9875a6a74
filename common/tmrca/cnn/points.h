/* From a network's estimates, which are at sites, to the rows of a batch, which are at points. */
#ifndef COALPIPE_TMRCA_CNN_POINTS_H
#define COALPIPE_TMRCA_CNN_POINTS_H

#include "tmrca/cnn/guide.h"
#include "tmrca/cnn/predictor.h"

/* Where a point lies among the sites. */
struct anchor {
    double place, last_place; /* in sites, with a fraction: its own, and the point's before it */
    uint32_t sites[2];        /* on its left and right: the same at a site, and past either end */
    float reaches[2];         /* the scaled distances to them; infinite where there is none */
};

struct anchors {
    struct anchor *at;
    size_t count;
    struct span span;  /* the sites that they need */
    double prior_code; /* of the mean TMRCA, 2 Ne */
};

/* `anchors` is zeroed or holds earlier ones. Release them with free(anchors->at). */
void anchors_place(struct anchors *anchors, const struct header *header, const struct panel *panel);

/* What is known of a batch's pairs. Without a filter, `guide` and `tile` are NULL. */
struct findings {
    const struct estimate *estimates;
    const struct guide *guide;
    const struct batch *tile; /* as guide_tracks left it */
};

/* Fill all three planes, with a row for each point. */
void points_fill(const struct anchors *anchors, const struct findings *findings,
                 struct batch *batch);

/* Cut each pair's rows where the chance of a breakpoint reaches `threshold`, and give every row
 * its segment's arithmetic mean (Nait Saada et al. 2023). */
void points_make_piecewise(struct batch *batch, size_t rows, double threshold);

#endif
