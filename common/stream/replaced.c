#include "stream/replaced.h"

#include <string.h>

#include "base/overwrite.h"
#include "base/source.h"

/* A file's header and the start of its first chunk, if it has one. */
struct outline {
    struct reader reader;
    struct chunk first;
};

/* False, without a word, if the file is no stream. Free the outline either way. */
static bool read_outline(struct outline *outline, const char *path)
{
    *outline = (struct outline){0};
    reading_own_output(true);
    report_mute(true);
    bool sound = reader_start(&outline->reader, path) == 0 &&
                 reader_chunk_start(&outline->reader, &outline->first) >= 0;
    report_mute(false);
    reading_own_output(false);
    return sound;
}

static void outline_free(struct outline *outline)
{
    reader_close(&outline->reader);
    chunk_free(&outline->first);
}

static bool descends_from(const struct header *stream, const struct header *ancestor)
{
    struct strings start = stream->commands;
    start.count = MIN(start.count, ancestor->commands.count);
    return start.count && strings_equal(&start, &ancestor->commands);
}

static bool holds_shard(const struct header *header, uint32_t shard)
{
    for (uint32_t i = 0; i < header->held_count; i++)
        if (header->held[i] == shard) return true;
    return false;
}

/* A merged summary starts where one of its parts does. Two parts of a job never do. */
static bool starts_like(const struct outline *old, const struct reader *input)
{
    if (!holds_shard(&old->reader.header, input->header.held[0])) return false;
    if (!old->first.contig || !source_is_file(input->source)) return true;
    struct outline part;
    bool same = read_outline(&part, input->name) && part.first.contig &&
                !strcmp(part.first.contig, old->first.contig) &&
                part.first.core.start == old->first.core.start;
    outline_free(&part);
    return same;
}

/* What was made from the inputs has passed through more stages than one of them at least. */
static bool is_sibling(const struct outline *old, const struct reader *const *inputs, size_t count,
                       bool writes_summary)
{
    const struct header *header = &old->reader.header;
    bool alike = false, later = false;
    for (size_t i = 0; i < count; i++) {
        const struct header *input = &inputs[i]->header;
        if (input->content != header->content || strcmp(input->method, header->method) != 0)
            continue;
        alike |= source_is_file(inputs[i]->source);
        later |= header->commands.count > input->commands.count;
    }
    if (!alike || !later || header->content != CONTENT_SUMMARY) return alike && !later;
    if (!writes_summary) return true;
    if (!bytes_equal(&old->reader.head, &inputs[0]->head)) return false;
    for (size_t i = 0; i < count; i++)
        if (starts_like(old, inputs[i])) return false;
    return true;
}

static int check(const struct outline *old, const struct reader *const *inputs, size_t count,
                 bool writes_summary)
{
    const struct reader *replaced = &old->reader;
    for (size_t i = 0; i < count; i++)
        if (!source_is_file(inputs[i]->source) &&
            descends_from(&inputs[i]->header, &replaced->header))
            return fail("will not overwrite %s: it holds the stream of an earlier stage; name "
                        "another output, or remove the file if it is not needed",
                        replaced->name);
    if (!is_sibling(old, inputs, count, writes_summary)) return 0;
    return fail("will not overwrite %s: it holds %s, as the input %s does; " FORGOTTEN_NAME,
                replaced->name, content_name(replaced->header.content), inputs[0]->name);
}

int expect_streams_spared(const struct reader *const *inputs, size_t count, bool writes_summary)
{
    struct strings paths = replaced_files();
    int result = 0;
    for (size_t i = 0; result == 0 && i < paths.count; i++) {
        struct outline old;
        if (read_outline(&old, paths.items[i])) result = check(&old, inputs, count, writes_summary);
        outline_free(&old);
    }
    strings_free(&paths);
    return result;
}
