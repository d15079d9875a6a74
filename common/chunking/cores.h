/* Where chunks are cut. Only sites and the grid decide, so other records move no boundary. */
#ifndef COALPIPE_CHUNKING_CORES_H
#define COALPIPE_CHUNKING_CORES_H

#include "chunking/loader.h"

struct core_rule {
    uint32_t most_sites;
    uint32_t stride; /* or 0 */
    bool at_sites;
};

struct cut {
    struct interval core, frame;   /* as in a chunk */
    uint32_t first_site, end_site; /* in the buffer, with the flanks */
};

/* Choose the buffer's next core and its flanks, reading as far as they need, and move on past it.
 * The cut holds until the next call. Returns 1, or 0 if there is none left, or -1. */
int core_next(struct cut *cut, struct contig_buffer *buffer, struct loader *loader,
              const struct core_rule *rule);

#endif
