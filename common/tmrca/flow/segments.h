/* The published Gamma-SMC filter, "flow": all that its kernel needs for one chunk. */
#ifndef COALPIPE_TMRCA_FLOW_SEGMENTS_H
#define COALPIPE_TMRCA_FLOW_SEGMENTS_H

#include "simd/isa.h"
#include "stream/batch.h"
#include "tmrca/filter/probes.h"
#include "tmrca/flow/skip.h"

/* Reported segments are cut into blocks, each with a checkpoint: the forward density before it. */
enum { FLOW_BLOCK = 64 };

struct flow_segment {
    struct skip skip;
    float theta; /* summed over its callable bases */
};

/* A step is a segment. Its sites and its point, if it has any, are at its last base. */
struct flow_chunk {
    const struct chunk *chunk;
    const struct skip_tables *tables;
    struct steps steps;
    struct flow_segment *segments;
    struct probes probes;
    float log_unit; /* log2 of 2·Ne */
};

/* Borrows the tables and the chunk. Each point gets its own row. */
struct flow_chunk flow_chunk_new(const struct skip_tables *tables, const struct header *header,
                                 const struct chunk *chunk);
void flow_chunk_free(struct flow_chunk *prepared);

static inline uint32_t flow_blocks(const struct flow_chunk *prepared)
{
    return (prepared->steps.end_reported - prepared->steps.first_reported + FLOW_BLOCK - 1) /
           FLOW_BLOCK;
}

/* As in struct filter_model. Checkpoints are floats, [block][shape or rate][pair]. */
typedef void flow_pass(const struct flow_chunk *prepared, struct batch *batch);
struct flow_kernels {
    flow_pass *forward, *backward, *densities;
};
ISA_DECLARE(const struct flow_kernels, flow_kernels);

#endif
