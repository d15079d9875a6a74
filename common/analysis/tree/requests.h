/* The positions at which the user wants trees. */
#ifndef COALPIPE_ANALYSIS_TREE_REQUESTS_H
#define COALPIPE_ANALYSIS_TREE_REQUESTS_H

#include "formats/bed.h"

/* Each of `typed` is CHROM:POS. `path`, unless NULL, is a table of the same, or of chrom and pos.
 * Returns 0, or -1 after reporting. */
int requests_read(struct bed *requests, const struct strings *typed, const char *path);

/* Take out the requests in the chunk's core. The caller frees their positions. */
int64_t *requests_take(struct bed *requests, const struct chunk *chunk, size_t *count);

/* Returns 0, or -1 after naming a request that is left. */
int requests_expect_none(const struct bed *requests);

#endif
