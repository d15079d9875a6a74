/* Several streams of one job, read as one: shards of the pairs side by side, and regions one after
 * another. Streams from other data or parameters, and repeated shards or regions, are refused.
 * Regions of one file come in its order of contigs, and others in the order of the streams.
 * Only a few files are open at a time, so there may be thousands. */
#ifndef COALPIPE_STREAM_MERGE_H
#define COALPIPE_STREAM_MERGE_H

#include "base/names.h"
#include "stream/partitions.h"
#include "stream/reader.h"

enum shard_rule {
    ANY_SHARDS,
    EVERY_SHARD,            /* for results that sum over pairs */
    EVERY_SHARD_AND_REGION, /* and that stand for all the regions of vcf2pairs --print-regions */
};

struct merge {
    bool sparse;                 /* set this after opening, as for a reader */
    const struct header *header; /* the first stream's, with the current chunk's ascertainment */
    const char *name;            /* likewise */
    struct chunk chunk;          /* the current one; pair_count is the sum over shards */

    struct merge_input *inputs, **sharing; /* all, and those that hold the current chunk */
    size_t count, sharing_count, next_sharing;
    size_t joined;             /* of those sharing, how many have been read past their data */
    struct merge_input **open; /* a ring of those whose files are not suspended */
    size_t most_open, next_open;
    enum shard_rule rule;
    struct header *view; /* that header, whose parts are borrowed */
    struct partitions partitions;
    const char *chunk_stream; /* the name of one that holds the current chunk */
    uint64_t pairs_read;
    struct names contigs; /* those met, and how far each has been read */
    int64_t *contig_ends;
    size_t contig_capacity;
};

/* Close the merge even if opening fails. */
int merge_open(struct merge *merge, const char *const *paths, size_t count, enum shard_rule rule);
void merge_close(struct merge *merge);

/* Each returns 1, or 0 at the end of the streams or of the chunk, or -1 after reporting. Batches
 * that were not read are skipped. A contig's chunks ascend; batches come in order of shard. */
int merge_chunk(struct merge *merge);
int merge_batch(struct merge *merge, struct batch *batch);

/* In a merge of summaries, the RSLT payload of stream i of those that hold the current chunk, for
 * i from 0 in turn; it lasts until the next call. NULL after reporting. */
const struct bytes *merge_result(struct merge *merge, size_t i);

/* The readers of all the streams, for i < count, and of those that hold the current chunk, for
 * i < sharing_count. */
const struct reader *merge_input_reader(const struct merge *merge, size_t i);
const struct reader *merge_sharing_reader(const struct merge *merge, size_t i);

#endif
