/* Reading one stream. No length or index in it is trusted, and only the end record ends it.
 * Consumers, which take several streams, use merge.h. */
#ifndef COALPIPE_STREAM_READER_H
#define COALPIPE_STREAM_READER_H

#include "stream/batch.h"

struct reader {
    char *name;
    struct header header;
    bool sparse;        /* set this to leave out the chunks' `carriers` and `missing` */
    bool old;           /* it is of version 1 */
    struct bytes extra; /* optional records that no chunk or batch has followed yet */

    /* Payloads as they were read, for comparing streams. */
    struct bytes head, data, result;

    struct source *source;
    struct bytes payload;
    uint64_t pairs_left, chunks;

    bool summing, verified; /* whether bytes go into `crc`, and a checksum has just matched it */
    uint32_t crc;
    uint32_t stages, sealed_stages; /* by the header as it was read, and by the seal */
};

/* Reads the header. `path` may be "-". Close the reader even if opening fails. */
int reader_open(struct reader *reader, const char *path);
/* Without expect_streams_spared, which a reader of several streams calls for them all. */
int reader_start(struct reader *reader, const char *path);
/* As reader_open, but refuse a stream with any other content. */
int reader_open_for(struct reader *reader, const char *path, enum content wanted);
void reader_close(struct reader *reader);

/* Each returns 1, or 0 at the end of the stream or of the chunk, or -1 after reporting. `chunk` is
 * zeroed or holds an earlier chunk, which is freed. Read all its batches before the next. */
int reader_chunk(struct reader *reader, struct chunk *chunk);
int reader_batch(struct reader *reader, const struct chunk *chunk, struct batch *batch);

/* reader_chunk in two steps: the contig, core and pair count; then, returning 0 or -1, the rest. */
int reader_chunk_start(struct reader *reader, struct chunk *chunk);
int reader_chunk_rest(struct reader *reader, struct chunk *chunk);

#endif
