/* What a user's stage writes: the stream that a filter passes on, and text. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/shell.h"
#include "base/staged_file.h"
#include "public/handle.h"

enum { STORED_VALUES = COALPIPE_MEAN | COALPIPE_SHAPE | COALPIPE_BREAKPOINT };

static int claim_path(struct coalpipe_stream *stream, const char *path)
{
    if (stream->failed) return -1;
    if (path && strcmp(path, "-") != 0) return 0;
    if (stream->uses_stdout)
        return handle_fail(stream, "a stream and text cannot both go to standard output");
    stream->uses_stdout = true;
    return 0;
}

/* A new method keeps the old one and its constants as its model, so that a merge still refuses
 * shards that were inferred in different ways. */
static struct header passed_header(const struct header *input, const char *method, unsigned values)
{
    struct header header = *input;
    header.content = CONTENT_TMRCAS;
    header.planes = (values & COALPIPE_SHAPE ? PLANE_SHAPE : 0) |
                    (values & COALPIPE_BREAKPOINT ? PLANE_BREAKPOINT : 0);
    header.method = xstrdup(method ? method : input->method);
    header.model = (struct bytes){0};
    if (method) bytes_append(&header.model, input->method, strlen(input->method) + 1);
    bytes_append(&header.model, input->model.data, input->model.size);
    header.commands = strings_copy(&input->commands);
    return header;
}

int coalpipe_pass_on(struct coalpipe_stream *stream, const char *path, const char *method,
                     unsigned values, int argc, char *const *argv)
{
    const struct merge *merge = &stream->merge;
    struct passing *passing = &stream->passing;
    if (passing->writer || stream->in_chunk || stream->ended)
        return handle_fail(stream, "coalpipe_pass_on is called once, before the first chunk");
    if (merge->count > 1) return handle_fail(stream, "a filter reads one stream, not several");
    if (!method &&
        handle_note(stream, header_expect(merge->header, CONTENT_TMRCAS, merge->name)) < 0)
        return -1;
    if (claim_path(stream, path) < 0) return -1;

    passing->values = (values & STORED_VALUES) | COALPIPE_MEAN;
    passing->header = passed_header(merge->header, method, values);
    passing->writer =
        writer_open(path, &passing->header, shell_command(report_program(), argc, argv));
    return handle_note(stream, passing->writer ? 0 : -1);
}

int passing_chunk(struct coalpipe_stream *stream)
{
    struct passing *passing = &stream->passing;
    uint32_t *rows = passing->chunk.rows;
    passing->chunk = stream->merge.chunk;
    passing->chunk.rows = rows;
    chunk_row_per_point(&passing->chunk);
    batch_reserve(&passing->tile, passing->chunk.row_count);
    return writer_chunk(passing->writer, &passing->chunk);
}

void passing_spread(struct coalpipe_stream *stream)
{
    const struct chunk *chunk = &stream->merge.chunk;
    const struct batch *from = &stream->batch, *to = &stream->passing.tile;
    size_t width = from->count;
    unsigned values = stream->header.values;
    for (size_t p = 0; values && p < chunk->point_count; p++) {
        size_t at = chunk->rows[p] * width;
        memcpy(to->mean + p * width, from->mean + at, width * sizeof *to->mean);
        if (values & COALPIPE_SHAPE) memcpy(to->shape + p * width, from->shape + at, width);
        if (!(values & COALPIPE_BREAKPOINT)) continue;
        if (p && chunk->rows[p] == chunk->rows[p - 1])
            memset(to->breakpoint + p * width, 0, width);
        else
            memcpy(to->breakpoint + p * width, from->breakpoint + at, width);
    }
}

int passing_pair_done(struct coalpipe_stream *stream)
{
    const struct passing *passing = &stream->passing;
    if (stream->chunk.point_count && passing->values & ~stream->held)
        return fail("%s lacks values that are to be passed on, and a pair's were not set",
                    stream->merge.name);
    if (stream->lane + 1 < stream->batch.count) return 0;
    struct batch batch = stream->batch;
    batch.mean = passing->tile.mean;
    batch.shape = passing->tile.shape;
    batch.breakpoint = passing->tile.breakpoint;
    return writer_batch(passing->writer, &batch);
}

int coalpipe_print_to(struct coalpipe_stream *stream, const char *path)
{
    if (stream->text)
        return handle_fail(stream, "coalpipe_print_to is called once, before any text");
    if (claim_path(stream, path) < 0) return -1;
    stream->text = output_open(path, OUTPUT_TEXT);
    return handle_note(stream, stream->text ? 0 : -1);
}

int coalpipe_printf(struct coalpipe_stream *stream, const char *format, ...)
{
    if (stream->failed || (!stream->text && coalpipe_print_to(stream, NULL) < 0)) return -1;
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) return handle_fail(stream, "cannot format text: %m");
    output_write(stream->text, text, (size_t)length);
    if (length) stream->in_line = text[length - 1] != '\n';
    free(text);
    return handle_note(stream, output_status(stream->text));
}

int outputs_close(struct coalpipe_stream *stream, int result)
{
    struct passing *passing = &stream->passing;
    bool both = passing->writer && stream->text;
    if (both) staged_group_begin();
    if (passing->writer) {
        if (result == 0)
            writer_extra(passing->writer, &merge_input_reader(&stream->merge, 0)->extra);
        result = writer_close(passing->writer, result);
    }
    if (stream->text) {
        if (result < 0 && stream->in_line) output_end_row(stream->text);
        result = output_close(stream->text, result);
    }
    free(passing->header.method);
    free(passing->header.model.data);
    strings_free(&passing->header.commands);
    free(passing->chunk.rows);
    batch_free(&passing->tile);
    return both ? staged_group_finish(result) : result;
}
