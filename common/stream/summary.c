/* A summary's header has the consumer as its method. Its model is the TMRCAs' method, ended by a
 * NUL, then a CRC-32 of their model, then the consumer's settings. */
#include "stream/summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libdeflate.h>

#include "stream/codec.h"
#include "stream/writer.h"

struct summary_writer {
    struct header header; /* the merge's, but for the model, shards, region and commands */
    struct writer *writer;
    struct chunk chunk; /* a view */
};

static uint32_t digest(const struct bytes *bytes)
{
    return libdeflate_crc32(0, bytes->data, bytes->size);
}

int summary_read_source(const struct merge *merge, const char *consumer,
                        struct summary_source *source)
{
    const struct header *header = merge->header;
    *source = (struct summary_source){.method = header->method};
    if (header->content != CONTENT_SUMMARY)
        return header_expect(header, CONTENT_TMRCAS, merge->name);
    if (strcmp(header->method, consumer) != 0)
        return fail("%s is a partial summary for %s", merge->name, header->method);
    source->method = (const char *)header->model.data;
    size_t lead = strnlen(source->method, header->model.size) + 1 + sizeof(uint32_t);
    if (lead > header->model.size) return fail("%s is damaged: bad settings", merge->name);
    source->settings = (struct bytes){header->model.data + lead, header->model.size - lead, 0};
    return 0;
}

int summary_parts(struct merge *merge, int (*add)(void *context, const struct bytes *part),
                  void *context)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < merge->sharing_count; i++) {
        const struct bytes *read = merge_result(merge, i);
        if (!read) return -1;
        struct bytes record = *read;
        struct chunk part = {0};
        codec_result(&(struct codec){.bytes = &record, .reading = true}, &part);
        result = add(context, &part.summary);
        chunk_free(&part);
    }
    return result;
}

static struct bytes summary_model(const struct header *read, const struct summary_source *source)
{
    struct bytes model = {0};
    if (read->content == CONTENT_SUMMARY) {
        bytes_append(&model, read->model.data, read->model.size);
        return model;
    }
    uint32_t model_digest = digest(&read->model);
    bytes_append(&model, source->method, strlen(source->method) + 1);
    bytes_append(&model, &model_digest, sizeof model_digest);
    bytes_append(&model, source->settings.data, source->settings.size);
    return model;
}

/* Hold every shard that any of the streams does, and keep a region only if they share it. */
static int gather_parts(struct header *header, const struct merge *merge)
{
    bool *holds = NEW(bool, header->shards);
    int result = 0;
    for (size_t i = 0; result == 0 && i < merge->count; i++) {
        const struct reader *reader = merge_input_reader(merge, i);
        if (reader->header.shards != header->shards)
            result = fail("%s and %s split the pairs into different numbers of shards", merge->name,
                          reader->name);
        for (uint32_t k = 0; result == 0 && k < reader->header.held_count; k++)
            holds[reader->header.held[k]] = true;
        if (strcmp(reader->header.region, merge->header->region) != 0) header->region = NULL;
    }
    header->held = NEW(uint32_t, header->shards);
    header->held_count = 0;
    for (uint32_t shard = 0; shard < header->shards; shard++)
        if (holds[shard]) header->held[header->held_count++] = shard;
    free(holds);
    return result;
}

struct summary_writer *summary_open(const char *path, const struct merge *merge,
                                    const char *consumer, const struct summary_source *source,
                                    const char *command)
{
    struct summary_writer *writer = NEW(struct summary_writer, 1);
    struct header *header = &writer->header;
    *header = *merge->header;
    header->content = CONTENT_SUMMARY;
    header->method = (char *)consumer;
    header->model = summary_model(merge->header, source);
    header->extra = (struct bytes){0};
    for (size_t i = 0; i < merge->partitions.count; i++)
        partition_record_add(&header->extra, &merge->partitions.parts[i].record);
    header->commands = strings_copy(&merge->header->commands);
    if (gather_parts(header, merge) == 0 && (writer->writer = writer_open(path, header, command)))
        return writer;
    summary_close(writer, -1);
    return NULL;
}

int summary_write(struct summary_writer *writer, const struct merge *merge,
                  const struct bytes *payload, enum summary_data data)
{
    const struct chunk *read = &merge->chunk;
    size_t held = 0;
    for (size_t i = 0; i < merge->sharing_count; i++)
        held += merge_sharing_reader(merge, i)->header.held_count;
    if (held != writer->header.held_count)
        return fail("some of the shards given lack %s:%lld: a partial summary needs the same "
                    "shards in every region",
                    read->contig, (long long)read->core.start + 1);

    struct chunk *chunk = &writer->chunk;
    char text[sizeof "12345678"];
    *chunk = *read;
    if (data == DROP_DATA && merge->header->content != CONTENT_SUMMARY) {
        snprintf(text, sizeof text, "%08x", digest(&merge_sharing_reader(merge, 0)->data));
        *chunk = (struct chunk){.contig = read->contig,
                                .core = read->core,
                                .knots = read->knots,
                                .knot_count = 1,
                                .text = text,
                                .text_size = sizeof text,
                                .present = read->present};
    }
    chunk->pair_count = chunk->row_count = 0;
    chunk->summary = *payload;
    chunk->extra = (struct bytes){0};
    struct origin_record origin;
    if (origin_record_find(&read->extra, &origin)) origin_record_add(&chunk->extra, &origin);
    int result = writer_chunk(writer->writer, chunk);
    free(chunk->extra.data);
    return result;
}

int summary_close(struct summary_writer *writer, int result)
{
    if (!writer) return -1;
    result = writer_close(writer->writer, result);
    free(writer->header.model.data);
    free(writer->header.held);
    free(writer->header.extra.data);
    strings_free(&writer->header.commands);
    free(writer);
    return result;
}
