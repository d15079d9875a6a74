/* The payloads of records. Each layout is written once, as a function that either appends the
 * fields to a buffer or reads them back from it. */
#ifndef COALPIPE_STREAM_CODEC_H
#define COALPIPE_STREAM_CODEC_H

#include <stdbool.h>
#include <sys/uio.h>

#include "stream/batch.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "arrays are stored as they lie in memory");

enum { STREAM_VERSION = 2, MAGIC_SIZE = 8, MOST_RECORD_SIZE = INT32_MAX };
#define STREAM_MAGIC "\211COAL\r\n\032"

/* Precedes every payload. A type that starts with a lower-case letter is optional. */
struct frame {
    char type[4];
    uint32_t size;
};

/* Optional records that are the reader's and the writer's own, and are not passed on. A stored
 * stream has a seal, whose payload is `stages`, in its header and ends with a checksum. A stage
 * that does not know them passes them on with one more command in the header, which makes them
 * void. */
#define SEAL_RECORD "seal"
#define CHECKSUM_RECORD "csum"
struct checksum {
    uint32_t stages; /* the number of commands in the header */
    uint32_t crc;    /* of all that comes before this record */
};
/* In a pipe, the keys of the files that the stages so far have read; see base/overwrite.h. */
#define INPUTS_RECORD "used"

/* Starts the payload of a batch, before its pairs, checkpoints and planes. */
struct batch_lead {
    uint32_t count, role, checkpoint_size;
};

struct codec {
    struct bytes *bytes;
    /* Writing needs no `bytes`: it may send them on instead, or only count them in `at`. */
    void (*send)(void *receiver, const void *data, size_t size);
    void *receiver;
    bool reading;
    bool old; /* it reads version 1 */
    size_t at;
    const char *broken; /* NULL, or why the payload cannot be read */
};
#define WRONG_LENGTH "a record's length does not fit its contents"

/* Reading allocates the struct's arrays. Writing leaves the struct as it is. */
void codec_head(struct codec *codec, struct header *header);
void codec_part(struct codec *codec, struct header *header);
void codec_chunk(struct codec *codec, struct chunk *chunk);
void codec_data(struct codec *codec, struct chunk *chunk, uint32_t haplotypes);
void codec_result(struct codec *codec, struct chunk *chunk);

/* The planes that a batch stores, in order. Returns how many. */
enum { MOST_PLANES = 3 };
size_t stored_planes(const struct header *header, const struct batch *batch, uint32_t rows,
                     struct iovec planes[MOST_PLANES]);

#endif
