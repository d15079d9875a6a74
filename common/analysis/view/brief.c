#include <stdlib.h>
#include <string.h>

#include "analysis/view/views.h"
#include "popgen/history.h"

struct contents {
    char *contig; /* of the latest chunk */
    struct interval span;
    int64_t chunks, callable, sites, points, variants, most_pairs;
};

static void text_row(struct output *out, const char *field, const char *value)
{
    output_text(out, field);
    output_text(out, *value ? value : "NA");
    output_end_row(out);
}

/* Frees the value. */
static void built_row(struct output *out, const char *field, char *value)
{
    text_row(out, field, value);
    free(value);
}

static void count_row(struct output *out, const char *field, int64_t value)
{
    output_text(out, field);
    output_integer(out, value);
    output_end_row(out);
}

static void write_header(const struct header *header, struct output *out)
{
    static const char *const values[] = {"mean", "mean,shape", "mean,breakpoint",
                                         "mean,shape,breakpoint"};
    text_row(out, "content", content_name(header->content));
    text_row(out, "method", header->method);
    if (header->content == CONTENT_TMRCAS) text_row(out, "values", values[header->planes]);
    for (size_t i = 0; i < header->commands.count; i++)
        text_row(out, "command", header->commands.items[i]);
    count_row(out, "samples", (int64_t)header->samples.count);
    built_row(out, "mu", xformat("%.6g", header->mu));
    built_row(out, "ne", xformat("%.6g", header->ne));
    built_row(out, "theta", xformat("%.6g", header_theta(header)));
    count_row(out, "epochs", header->epochs);
    text_row(out, "pair_choice", pair_choice_name(header->pair_choice));
    for (uint32_t i = 0; i < header->held_count; i++)
        built_row(out, "shard", xformat("%u/%u", header->held[i] + 1, header->shards));
    text_row(out, "region", header->region);
    text_row(out, "at_sites", header->at_sites ? "yes" : "no");
    count_row(out, "stride", header->stride);
}

static void end_contig(struct contents *contents, struct output *out)
{
    if (contents->contig)
        built_row(out, "span",
                  xformat("%s:%lld-%lld", contents->contig, (long long)contents->span.start + 1,
                          (long long)contents->span.end));
    free(contents->contig);
    contents->contig = NULL;
}

static void count_chunk(struct contents *contents, const struct chunk *chunk, struct output *out)
{
    if (!contents->contig || strcmp(contents->contig, chunk->contig) != 0) {
        end_contig(contents, out);
        contents->contig = xstrdup(chunk->contig);
        contents->span.start = chunk->core.start;
    }
    contents->span.end = chunk->core.end;
    contents->chunks++;
    contents->callable += chunk_callable_bp(chunk, chunk->core);
    contents->sites += FIRST_FROM(chunk->sites, chunk->site_count, chunk->core.end) -
                       FIRST_FROM(chunk->sites, chunk->site_count, chunk->core.start);
    for (uint32_t p = 0; p < chunk->point_count; p++)
        contents->points += point_is_listed(&chunk->points[p]);
    contents->variants += chunk->variant_count;
    contents->most_pairs = MAX(contents->most_pairs, (int64_t)chunk->pair_count);
}

static int write_contents(struct reader *reader, struct output *out)
{
    struct contents contents = {0};
    struct chunk chunk = {0};
    struct batch batch = {0};
    int got = 0;
    while (got == 0 && (got = reader_chunk(reader, &chunk)) > 0) {
        count_chunk(&contents, &chunk, out);
        while ((got = reader_batch(reader, &chunk, &batch)) > 0) continue;
    }
    end_contig(&contents, out);
    chunk_free(&chunk);
    batch_free(&batch);
    count_row(out, "chunks", contents.chunks);
    if (reader->header.content == CONTENT_SUMMARY) return got;
    count_row(out, "callable_bp", contents.callable);
    count_row(out, "variants", contents.variants);
    count_row(out, "sites", contents.sites);
    count_row(out, "points", contents.points);
    count_row(out, "pairs", contents.most_pairs);
    return got;
}

int view_brief(const char *path, struct output *out)
{
    struct reader reader;
    int result = reader_open(&reader, path);
    if (result == 0) {
        text_row(out, "stream", reader.name);
        write_header(&reader.header, out);
        result = write_contents(&reader, out);
    }
    reader_close(&reader);
    return result;
}
