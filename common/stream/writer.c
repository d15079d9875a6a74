#include "stream/writer.h"

#include <stdlib.h>
#include <string.h>

#include <libdeflate.h>

#include "base/output.h"
#include "base/overwrite.h"
#include "base/suffix.h"
#include "stream/codec.h"

struct writer {
    struct output *out;
    struct header *header;
    const struct chunk *chunk;
    uint64_t pairs_left, chunks;
    struct bytes payload;
    bool piped; /* of several stages, only the last draws a progress bar */
    bool sealed;
    struct checksum checksum;
};

static void put_parts(struct writer *writer, const struct iovec *parts, size_t count)
{
    uint32_t *crc = &writer->checksum.crc;
    for (size_t i = 0; writer->sealed && i < count; i++)
        if (parts[i].iov_len) *crc = libdeflate_crc32(*crc, parts[i].iov_base, parts[i].iov_len);
    output_write_parts(writer->out, parts, count);
}

static void put(void *writer, const void *bytes, size_t size)
{
    put_parts(writer, &(struct iovec){(void *)bytes, size}, 1);
}

static int write_frame(struct writer *writer, const char *type, size_t size)
{
    if (size > MOST_RECORD_SIZE) return fail("a %s record would pass the limit of 2 GiB", type);
    struct frame frame = {.size = (uint32_t)size};
    memcpy(frame.type, type, sizeof frame.type);
    put(writer, &frame, sizeof frame);
    return 0;
}

/* Write the payload that has been gathered, and empty it. */
static int write_record(struct writer *writer, const char *type)
{
    if (write_frame(writer, type, writer->payload.size) < 0) return -1;
    put(writer, writer->payload.data, writer->payload.size);
    writer->payload.size = 0;
    return output_status(writer->out);
}

void writer_extra(struct writer *writer, const struct bytes *records)
{
    put(writer, records->data, records->size);
}

/* A stored stream says nothing of this host's files. */
static int write_own_records(struct writer *writer)
{
    if (writer->sealed) {
        writer->checksum.stages = (uint32_t)writer->header->commands.count;
        bytes_append(&writer->payload, &writer->checksum.stages, sizeof writer->checksum.stages);
        if (write_record(writer, SEAL_RECORD) < 0) return -1;
    }
    if (writer->piped) append_input_keys(&writer->payload);
    return writer->payload.size ? write_record(writer, INPUTS_RECORD) : 0;
}

static int write_header(struct writer *writer)
{
    struct codec codec = {.bytes = &writer->payload};
    const uint32_t version = STREAM_VERSION;
    put(writer, STREAM_MAGIC, MAGIC_SIZE);
    put(writer, &version, sizeof version);
    writer_extra(writer, &writer->header->extra);
    codec_head(&codec, writer->header);
    if (write_record(writer, "HEAD") < 0 || write_own_records(writer) < 0) return -1;
    codec_part(&codec, writer->header);
    return write_record(writer, "PART");
}

struct writer *writer_open(const char *path, struct header *header, const char *command)
{
    if (path && compression_of(path) == BGZF_COMPRESSED) {
        report_error("cannot write %s: streams are compressed by zstd, so end the name in .zst",
                     path);
        return NULL;
    }
    struct output *out = output_open(path, OUTPUT_BINARY);
    if (!out) return NULL;
    if (command) strings_add(&header->commands, command);
    struct writer *writer = NEW(struct writer, 1);
    writer->out = out;
    writer->header = header;
    writer->piped = output_is_pipe(out);
    writer->sealed =
        !(writer->piped || output_is_device(out)) || header->content == CONTENT_SUMMARY;
    if (write_header(writer) == 0) return writer;
    writer_close(writer, -1);
    return NULL;
}

static int expect_whole_chunk(const struct writer *writer)
{
    return writer->pairs_left ? fail("internal: a chunk lacks some of its pairs") : 0;
}

int writer_chunk(struct writer *writer, const struct chunk *chunk)
{
    const char *fault = chunk_fault(chunk, writer->header);
    if (fault) return fail("internal: a chunk of %s is unsound: %s", chunk->contig, fault);
    if (expect_whole_chunk(writer) < 0) return -1;
    writer->chunk = chunk;
    writer->pairs_left = chunk->pair_count;
    writer->chunks++;

    struct codec codec = {.bytes = &writer->payload};
    struct chunk fields = *chunk;
    output_end_frame(writer->out);
    writer_extra(writer, &chunk->extra);
    codec_chunk(&codec, &fields);
    if (write_record(writer, "CHNK") < 0) return -1;
    struct codec measuring = {0}, sending = {.send = put, .receiver = writer};
    codec_data(&measuring, &fields, header_haplotypes(writer->header));
    if (write_frame(writer, "DATA", measuring.at) < 0) return -1;
    codec_data(&sending, &fields, header_haplotypes(writer->header));
    codec_result(&codec, &fields);
    if (write_record(writer, "RSLT") < 0) return -1;
    if (chunk->pair_count) output_end_frame(writer->out);
    return output_status(writer->out);
}

int writer_batch(struct writer *writer, const struct batch *batch)
{
    if (!batch->count || batch->count > MIN(BATCH_PAIRS, writer->pairs_left))
        return fail("internal: a batch does not fit its chunk");
    const struct chunk *chunk = writer->chunk;
    bool checkpoints = writer->header->content == CONTENT_CHECKPOINTS;
    struct batch_lead lead = {batch->count, batch->role,
                              checkpoints ? (uint32_t)batch->checkpoints.size : 0};
    struct iovec parts[3 + MOST_PLANES] = {
        {&lead, sizeof lead},
        {(void *)batch->pairs, batch->count * sizeof *batch->pairs},
        {batch->checkpoints.data, lead.checkpoint_size}};
    size_t count = 3 + stored_planes(writer->header, batch, chunk->row_count, parts + 3), size = 0;
    for (size_t i = 0; i < count; i++) size += parts[i].iov_len;

    writer_extra(writer, &batch->extra);
    if (write_frame(writer, "BTCH", size) < 0) return -1;
    put_parts(writer, parts, count);
    writer->pairs_left -= batch->count;
    if (!writer->piped) report_chunk_progress(chunk, chunk->pair_count - writer->pairs_left);
    return writer->pairs_left ? output_status(writer->out) : output_flush(writer->out);
}

int writer_close(struct writer *writer, int result)
{
    if (!writer) return -1;
    if (result == 0) result = expect_whole_chunk(writer);
    if (result == 0 && writer->sealed) {
        bytes_append(&writer->payload, &writer->checksum, sizeof writer->checksum);
        result = write_record(writer, CHECKSUM_RECORD);
    }
    if (result == 0) {
        bytes_append(&writer->payload, &writer->chunks, sizeof writer->chunks);
        result = write_record(writer, "DONE");
    }
    result = output_close(writer->out, result);
    free(writer->payload.data);
    free(writer);
    return result;
}
