/* What a filter must provide to run behind gsmc-forward and gsmc-backward. */
#ifndef COALPIPE_TMRCA_FILTER_MODEL_H
#define COALPIPE_TMRCA_FILTER_MODEL_H

#include "simd/isa.h"
#include "stream/batch.h"

/* Between begin_chunk calls, several threads may run the passes on batches of their own. */
struct filter_model {
    const char *name;           /* the method of its checkpoints and posteriors */
    const char *densities_name; /* and of its forward densities */
    bool sparse;                /* it needs no planes of the chunk's genotypes */
    void (*default_constants)(struct bytes *constants);

    /* Returns the filter, or NULL after reporting that the constants are unsound. The header and,
     * until the next one, the chunk are borrowed. */
    void *(*open)(const struct header *header, const struct bytes *constants, enum isa isa);
    void (*close)(void *filter);
    /* Writes the row of each point to `rows`, and returns how many rows there are. */
    uint32_t (*begin_chunk)(void *filter, const struct chunk *chunk, uint32_t *rows);
    size_t (*checkpoint_size)(const void *filter, uint32_t pairs); /* they are all floats */

    /* The driver has sized the checkpoints, and reserved the tile where one is written. */
    void (*forward)(const void *filter, struct batch *batch);   /* pairs to checkpoints */
    void (*backward)(const void *filter, struct batch *batch);  /* checkpoints to posteriors */
    void (*densities)(const void *filter, struct batch *batch); /* pairs to forward densities */
};

#endif
