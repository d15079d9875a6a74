/* Which pairs of haplotypes are decoded in each chunk. They are numbered, and made batch by batch
 * from their numbers, so a shard costs only its own part. */
#ifndef COALPIPE_CHUNKING_PAIRS_CHOOSER_H
#define COALPIPE_CHUNKING_PAIRS_CHOOSER_H

#include "formats/samples.h"
#include "stream/batch.h"

/* At most one way of choosing is given; zeroed is all pairs. */
struct pair_options {
    bool within;
    const char *against, *list;
    int64_t random, near;
    int64_t seed;
    uint32_t shard, shards; /* `shard` counts from 0 */
};

struct pair_chooser;

/* Adds the samples of `against` to the chosen, and sets the header's choice, digest and shards. */
struct pair_chooser *pair_chooser_open(const struct pair_options *options, struct samples *samples,
                                       struct header *header);
void pair_chooser_close(struct pair_chooser *chooser);

/* Do some pairs join two samples, so that phase matters? */
bool pair_chooser_crosses_samples(const struct pair_chooser *chooser);

/* Start on a chunk, and return how many pairs this shard has in it: none if it has no points. */
uint64_t pair_chooser_begin(struct pair_chooser *chooser, const struct chunk *chunk);

/* Fill in the next batch's count, role and pairs; false if there is none. */
bool pair_chooser_batch(struct pair_chooser *chooser, struct batch *batch);

#endif
