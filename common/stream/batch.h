/* Up to 64 pairs of one chunk, with whatever has been worked out for them. */
#ifndef COALPIPE_STREAM_BATCH_H
#define COALPIPE_STREAM_BATCH_H

#include <stdint.h>

#include "stream/chunk.h"

enum { BATCH_PAIRS = 64 };

/* Two different haplotypes, both present. */
struct pair {
    uint32_t a, b;
};

/* The same for a pair and its reverse. Keys sort by the lower haplotype, then by the higher. */
static inline uint64_t pair_key(struct pair pair)
{
    return (uint64_t)MIN(pair.a, pair.b) << 32 | MAX(pair.a, pair.b);
}

/* ROLE_NEAR: chosen for being alike, so no fair sample of the pairs. */
enum role { ROLE_PLAIN, ROLE_NEAR };

/* Zeroed is empty. Reuse one batch for many reads: it keeps its memory. */
struct batch {
    uint32_t count, role;
    struct pair pairs[BATCH_PAIRS];
    struct bytes checkpoints; /* the model's own */

    /* The tile of TMRCAs, coded as in codes.h. Pair i in row r is at [r * count + i]. Only the
     * planes that the header names mean anything. */
    uint16_t *mean;
    uint8_t *shape;
    uint8_t *breakpoint; /* the chance, out of 255, that the TMRCA changed since the last row */
    size_t capacity;

    struct bytes extra; /* optional records that came before it, framed, to be passed on */
};

/* Make room in every plane for `rows` rows of BATCH_PAIRS. Growing discards the tile. */
void batch_reserve(struct batch *batch, uint32_t rows);
void batch_free(struct batch *batch);

#endif
