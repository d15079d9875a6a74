/* Dividing the data into regions with about as many sites each, for a fan-out. */
#ifndef COALPIPE_CHUNKING_BALANCE_H
#define COALPIPE_CHUNKING_BALANCE_H

#include "base/output.h"
#include "stream/chunk.h"

/* A place where a region may start. */
struct balance_mark {
    uint32_t contig;
    int64_t position; /* 0 at the start of a contig */
    uint64_t sites_before;
};

/* Zeroed is empty. */
struct balance {
    struct strings contigs;
    struct balance_mark *marks;
    size_t count, capacity;
    uint64_t sites;
    unsigned thinning; /* one site in 2^thinning is marked */
};

void balance_free(struct balance *balance);
void balance_add(struct balance *balance, const struct chunk *chunk);

/* Write at most `parts` lines, each an argument for -r with a label that says which it is.
 * Together they cover each contig once. */
void balance_print(const struct balance *balance, uint64_t parts, struct output *out);

#endif
