/* Partial summaries: a consumer's sums over some shards of the pairs, chunk by chunk, as a stream.
 * The consumer reads them back, in place of TMRCAs, through the same merge. Functions return 0, or
 * -1 after reporting. */
#ifndef COALPIPE_STREAM_SUMMARY_H
#define COALPIPE_STREAM_SUMMARY_H

#include "stream/merge.h"

/* What a merge must be given, for a partial summary or for a final result. */
static inline enum shard_rule summary_rule(bool partial, bool allow_gaps)
{
    return partial ? ANY_SHARDS : allow_gaps ? EVERY_SHARD : EVERY_SHARD_AND_REGION;
}

/* Borrows what it points to. */
struct summary_source {
    const char *method;    /* what made the TMRCAs */
    struct bytes settings; /* the consumer's own; summaries merge only if theirs are the same */
};

/* Accepts TMRCAs, which have no settings, and summaries that `consumer` wrote. */
int summary_read_source(const struct merge *merge, const char *consumer,
                        struct summary_source *source);

/* Call `add` with each stream's summary of the current chunk. Their contents are unchecked. */
int summary_parts(struct merge *merge, int (*add)(void *context, const struct bytes *part),
                  void *context);

struct summary_writer;

/* `path` is as for output_open. Borrows the merge until it is closed. */
struct summary_writer *summary_open(const char *path, const struct merge *merge,
                                    const char *consumer, const struct summary_source *source,
                                    const char *command);

/* DROP_DATA leaves only a chunk's contig and core, and a digest by which other data are refused. */
enum summary_data { KEEP_DATA, DROP_DATA };

/* Write the summary of the merge's current chunk. */
int summary_write(struct summary_writer *writer, const struct merge *merge,
                  const struct bytes *payload, enum summary_data data);

/* As writer_close. */
int summary_close(struct summary_writer *writer, int result);

#endif
