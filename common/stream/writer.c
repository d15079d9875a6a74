#include "stream/writer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "base/suffix.h"
#include "stream/codec.h"

struct writer {
    struct output *out;
    struct header *header;
    const struct chunk *chunk;
    uint64_t pairs_left, chunks;
    struct bytes payload;
    bool ends_pipe; /* of several stages, only the last draws a progress bar */
};

static int write_frame(struct writer *writer, const char *type, size_t size)
{
    if (size > MOST_RECORD_SIZE) return fail("a %s record would pass the limit of 2 GiB", type);
    struct frame frame = {.size = (uint32_t)size};
    memcpy(frame.type, type, sizeof frame.type);
    output_write(writer->out, &frame, sizeof frame);
    return 0;
}

/* Write the payload that has been gathered, and empty it. */
static int write_record(struct writer *writer, const char *type)
{
    if (write_frame(writer, type, writer->payload.size) < 0) return -1;
    output_write(writer->out, writer->payload.data, writer->payload.size);
    writer->payload.size = 0;
    return output_status(writer->out);
}

void writer_extra(struct writer *writer, const struct bytes *records)
{
    output_write(writer->out, records->data, records->size);
}

static int write_header(struct writer *writer)
{
    struct codec codec = {.bytes = &writer->payload};
    const uint32_t version = STREAM_VERSION;
    output_write(writer->out, STREAM_MAGIC, MAGIC_SIZE);
    output_write(writer->out, &version, sizeof version);
    writer_extra(writer, &writer->header->extra);
    codec_head(&codec, writer->header);
    if (write_record(writer, "HEAD") < 0) return -1;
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
    struct stat target;
    writer->out = out;
    writer->header = header;
    writer->ends_pipe = path || fstat(STDOUT_FILENO, &target) < 0 || !S_ISFIFO(target.st_mode);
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
    writer_extra(writer, &chunk->extra);
    codec_chunk(&codec, &fields);
    if (write_record(writer, "CHNK") < 0) return -1;
    codec_data(&codec, &fields, header_haplotypes(writer->header));
    if (write_record(writer, "DATA") < 0) return -1;
    codec_result(&codec, &fields);
    return write_record(writer, "RSLT");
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
    output_write_parts(writer->out, parts, count);
    writer->pairs_left -= batch->count;
    if (writer->ends_pipe) report_chunk_progress(chunk, chunk->pair_count - writer->pairs_left);
    return writer->pairs_left ? output_status(writer->out) : output_flush(writer->out);
}

int writer_close(struct writer *writer, int result)
{
    if (!writer) return -1;
    if (result == 0) result = expect_whole_chunk(writer);
    if (result == 0) {
        bytes_append(&writer->payload, &writer->chunks, sizeof writer->chunks);
        result = write_record(writer, "DONE");
    }
    result = output_close(writer->out, result);
    free(writer->payload.data);
    free(writer);
    return result;
}
