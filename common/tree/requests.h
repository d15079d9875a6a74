/* The positions at which the user wants trees. */
#ifndef COALPIPE_TREE_REQUESTS_H
#define COALPIPE_TREE_REQUESTS_H

#include "view/place.h"

struct request {
    struct place place;
    bool met;
};

/* Zeroed is empty. */
struct requests {
    struct request *items; /* by contig and position */
    size_t count, capacity;
};

/* Each of `typed` is CHROM:POS. `path`, unless NULL, is a table of the same, or of chrom and pos.
 * Returns 0, or -1 after reporting. */
int requests_read(struct requests *requests, const struct strings *typed, const char *path);
void requests_free(struct requests *requests);

/* Mark the requests in the chunk's core as met, and return the first; *count is how many. */
const struct request *requests_meet(struct requests *requests, const struct chunk *chunk,
                                    size_t *count);

/* Returns 0, or -1 after naming a request that no chunk met. */
int requests_expect_met(const struct requests *requests);

#endif
