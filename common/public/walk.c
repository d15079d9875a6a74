/* Opening a stream, stepping through its chunks and pairs, and closing it. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/cli.h"
#include "base/overwrite.h"
#include "public/handle.h"

/* Once none is open, a program may go on to replace what it has read. */
static atomic_size_t open_streams;

const char *coalpipe_version(void)
{
    return COALPIPE_VERSION;
}

static void name_program(void)
{
#ifdef __linux__
    report_set_program(program_invocation_short_name);
#else
    report_set_program(getprogname());
#endif
}

struct coalpipe_stream *coalpipe_open(char *const *paths, size_t count, enum coalpipe_shards shards)
{
    static const char *const standard_input[] = {"-"};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, name_program);

    open_streams++;
    struct coalpipe_stream *stream = NEW(struct coalpipe_stream, 1);
    struct merge *merge = &stream->merge;
    enum shard_rule rule = shards == COALPIPE_ANY_SHARDS ? ANY_SHARDS : EVERY_SHARD_AND_REGION;
    int result = count ? merge_open(merge, (const char *const *)paths, count, rule)
                       : merge_open(merge, standard_input, 1, rule);
    if (result == 0 && merge->header->content == CONTENT_SUMMARY)
        result = fail("%s is a summary, which only %s reads", merge->name, merge->header->method);
    if (result < 0) {
        coalpipe_close(stream, -1);
        return NULL;
    }
    describe_header(stream);
    return stream;
}

int coalpipe_close(struct coalpipe_stream *stream, int result)
{
    if (!stream) return -1;
    while (result == 0 && coalpipe_next_chunk(stream)) continue;
    result = outputs_close(stream, result || stream->failed ? -1 : 0);
    merge_close(&stream->merge);
    batch_free(&stream->batch);
    strings_free(&stream->haplotypes);
    for (size_t i = 0; i < VALUE_KINDS; i++) free(stream->arrays[i]);
    FREE_ALL(stream->sites, stream->points, stream->means, stream->shapes, stream);
    if (--open_streams == 0) forget_declared_files();
    return result;
}

const struct coalpipe_chunk *coalpipe_next_chunk(struct coalpipe_stream *stream)
{
    while (stream->passing.writer && coalpipe_next_pair(stream)) continue;
    if (stream->text) handle_note(stream, output_flush(stream->text));
    if (stream->failed || stream->ended) return NULL;

    int got = handle_note(stream, merge_chunk(&stream->merge));
    stream->ended = got == 0;
    stream->in_chunk = got > 0;
    stream->in_pair = false;
    if (got <= 0) return NULL;
    describe_chunk(stream);
    for (size_t i = 0; i < VALUE_KINDS; i++)
        stream->arrays[i] = xrealloc(stream->arrays[i], stream->chunk.point_count, sizeof(double));
    if (stream->passing.writer && handle_note(stream, passing_chunk(stream)) < 0) return NULL;
    return &stream->chunk;
}

static int next_batch(struct coalpipe_stream *stream)
{
    struct merge *merge = &stream->merge;
    stream->lane = 0;
    if (!stream->passing.writer) return merge_batch(merge, &stream->batch);
    /* Past the merge, whose progress bar is for the last stage of a pipe. */
    struct reader *reader = (struct reader *)merge_input_reader(merge, 0);
    int got = reader_batch(reader, &merge->chunk, &stream->batch);
    if (got > 0) passing_spread(stream);
    return got;
}

const struct coalpipe_pair *coalpipe_next_pair(struct coalpipe_stream *stream)
{
    if (stream->failed || !stream->in_chunk) return NULL;
    if (stream->in_pair && stream->passing.writer &&
        handle_note(stream, passing_pair_done(stream)) < 0)
        return NULL;
    if (!stream->in_pair || ++stream->lane == stream->batch.count)
        stream->in_pair = handle_note(stream, next_batch(stream)) > 0;
    if (!stream->in_pair) return NULL;

    struct pair pair = stream->batch.pairs[stream->lane];
    stream->pair = (struct coalpipe_pair){pair.a, pair.b, stream->batch.role == ROLE_NEAR};
    stream->held = stream->header.values;
    return &stream->pair;
}
