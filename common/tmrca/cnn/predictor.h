/* A model run over the sites of a chunk, tile by tile, by one thread. */
#ifndef COALPIPE_TMRCA_CNN_PREDICTOR_H
#define COALPIPE_TMRCA_CNN_PREDICTOR_H

#include "tmrca/cnn/engine.h"
#include "tmrca/cnn/model.h"

enum { SURE = UINT16_MAX, KEPT_TILES = 64 };

/* A pair's results by site: the mean and shape in the stream's codes, and the chance, out of SURE,
 * of a breakpoint since the site before. */
struct estimate {
    uint16_t *mean, *breakpoint;
    uint8_t *shape;
};

struct predictor {
    struct engine engine;
    float paper_log_shape;
    /* The site tower's output for the chunk's first tiles, and room for any later one's. */
    cl_mem offers[KEPT_TILES + 1];
    size_t tiles_kept;
};

/* `tile` is the number of sites in a pass, or 0 for what suits the device. Borrows the kernels and
 * the model. Close the predictor even if opening fails. */
int predictor_open(struct predictor *predictor, const struct kernels *kernels,
                   const struct model *model, size_t tile);
void predictor_close(struct predictor *predictor);

/* Call this when the panel or the span changes. */
static inline void predictor_forget(struct predictor *predictor)
{
    predictor->tiles_kept = 0;
}

/* Fill each track's estimate at the sites of `span`. */
int predictor_run(struct predictor *predictor, const struct panel *panel, struct span span,
                  const struct track *tracks, const struct estimate *estimates, size_t count);

#endif
