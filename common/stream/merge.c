#include "stream/merge.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/order.h"
#include "base/source.h"
#include "stream/replaced.h"

enum { MOST_OPEN = 64 };

struct merge_input {
    struct reader reader;
    struct chunk next;           /* its start alone; no contig unless one is waiting */
    struct origin_record origin; /* of `next` */
    bool has_origin, ended, open, borrows_samples;
};

/* The input's reader, for reading on. The file that has been open longest makes room for it. */
static struct reader *use(struct merge *merge, struct merge_input *in)
{
    if (in->open) return &in->reader;
    struct merge_input **slot = &merge->open[merge->next_open++ % merge->most_open];
    if (*slot) {
        source_suspend((*slot)->reader.source);
        (*slot)->open = false;
    }
    *slot = in;
    in->open = true;
    return &in->reader;
}

static void release(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}

static int expect_same_job(const struct reader *first, const struct reader *other)
{
    if (bytes_equal(&first->head, &other->head)) return 0;
    bool rates = first->header.mu != other->header.mu || first->header.ne != other->header.ne;
    return fail("%s and %s are not parts of one job: their %s", first->name, other->name,
                rates ? "rates differ; give every job the options from vcf2pairs --estimate"
                      : "samples, pairs, history, grid, settings or method differ");
}

/* The TMRCAs of one job's regions may be given to a consumer for their own table. A summary is
 * only ever written for a merge. */
static int check_partitions(struct merge *merge, size_t most_in_a_stream)
{
    if (partitions_settle(&merge->partitions) < 0) return -1;
    bool alone =
        merge->partitions.count <= most_in_a_stream && merge->header->content != CONTENT_SUMMARY;
    return merge->rule == EVERY_SHARD_AND_REGION && !alone
               ? partitions_expect_whole(&merge->partitions)
               : 0;
}

/* Pipes cannot be suspended, so this also takes all the descriptors that are allowed. */
static size_t files_to_keep_open(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) < 0) return MOST_OPEN;
    rlim_t most = files.rlim_max;
#ifdef __APPLE__
    most = MAX(files.rlim_cur, MIN(most, OPEN_MAX)); /* it refuses more */
#endif
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, files.rlim_max});
    return MIN(MOST_OPEN, files.rlim_cur / 4 + 1);
}

/* What every header repeats is held once. */
static int open_input(struct merge *merge, struct merge_input *in, const char *path)
{
    const struct reader *first = &merge->inputs[0].reader;
    struct reader *reader = use(merge, in);
    if (reader_start(reader, path) < 0 || expect_same_job(first, reader) < 0) return -1;
    if (reader == first) return 0;
    release(&reader->head);
    strings_free(&reader->header.samples);
    reader->header.samples = first->header.samples;
    in->borrows_samples = true;
    return 0;
}

static int check_outputs(const struct merge *merge)
{
    const struct reader **readers = NEW(const struct reader *, merge->count);
    for (size_t i = 0; i < merge->count; i++) readers[i] = &merge->inputs[i].reader;
    int result = expect_streams_spared(readers, merge->count, merge->rule == ANY_SHARDS);
    free(readers);
    return result;
}

int merge_open(struct merge *merge, const char *const *paths, size_t count, enum shard_rule rule)
{
    *merge = (struct merge){.inputs = NEW(struct merge_input, count),
                            .sharing = NEW(struct merge_input *, count),
                            .count = count,
                            .open = NEW(struct merge_input *, MOST_OPEN),
                            .most_open = files_to_keep_open(),
                            .rule = rule};
    struct reader *first = &merge->inputs[0].reader;
    size_t most_regions = 0;
    for (size_t i = 0; i < count; i++) {
        struct reader *reader = &merge->inputs[i].reader;
        if (open_input(merge, &merge->inputs[i], paths[i]) < 0) return -1;
        size_t before = merge->partitions.count;
        partitions_add(&merge->partitions, &reader->header, reader->name);
        most_regions = MAX(most_regions, merge->partitions.count - before);
    }
    merge->header = merge->view = NEW(struct header, 1);
    *merge->view = first->header;
    merge->name = first->name;
    return check_outputs(merge) < 0 ? -1 : check_partitions(merge, most_regions);
}

void merge_close(struct merge *merge)
{
    for (size_t i = 0; i < merge->count; i++) {
        if (merge->inputs[i].borrows_samples)
            merge->inputs[i].reader.header.samples = (struct strings){0};
        reader_close(&merge->inputs[i].reader);
        chunk_free(&merge->inputs[i].next);
    }
    names_free(&merge->contigs);
    FREE_ALL(merge->view, merge->contig_ends);
    chunk_free(&merge->chunk);
    free(merge->partitions.parts);
    free(merge->inputs);
    free(merge->sharing);
    free(merge->open);
    *merge = (struct merge){0};
}

const struct reader *merge_input_reader(const struct merge *merge, size_t i)
{
    return &merge->inputs[i].reader;
}

const struct reader *merge_sharing_reader(const struct merge *merge, size_t i)
{
    return &merge->sharing[i]->reader;
}

int merge_batch(struct merge *merge, struct batch *batch)
{
    for (; merge->next_sharing < merge->sharing_count; merge->next_sharing++) {
        struct merge_input *in = merge->sharing[merge->next_sharing];
        if (!in->reader.pairs_left) continue;
        int got = reader_batch(use(merge, in), &merge->chunk, batch);
        if (got > 0) report_chunk_progress(&merge->chunk, merge->pairs_read += batch->count);
        if (got) return got;
    }
    return 0;
}

static int peek(struct merge *merge, struct merge_input *in)
{
    int got = reader_chunk_start(use(merge, in), &in->next);
    in->ended = got == 0;
    in->has_origin = got > 0 && origin_record_find(&in->reader.extra, &in->origin);
    return got;
}

/* Skip what is left of the current chunk, and have every stream show the start of its next. */
static int advance_inputs(struct merge *merge)
{
    struct batch skipped = {0};
    int got;
    while ((got = merge_batch(merge, &skipped)) > 0) continue;
    batch_free(&skipped);
    for (size_t i = 0; merge->count > 1 && i < merge->sharing_count; i++) {
        release(&merge->sharing[i]->reader.data);
        release(&merge->sharing[i]->reader.result);
    }
    for (struct merge_input *in = merge->inputs; got >= 0 && in < merge->inputs + merge->count;
         in++)
        if (!in->ended && !in->next.contig) got = peek(merge, in);
    return got < 0 ? -1 : 0;
}

static bool on_contig(const struct chunk *chunk, const char *contig)
{
    return chunk->contig && contig && !strcmp(chunk->contig, contig);
}

/* The leftmost waiting chunk on `contig`, or NULL. */
static const struct chunk *leftmost(const struct merge *merge, const char *contig)
{
    const struct chunk *best = NULL;
    for (size_t i = 0; i < merge->count; i++) {
        const struct chunk *next = &merge->inputs[i].next;
        if (on_contig(next, contig) && (!best || next->core.start < best->core.start)) best = next;
    }
    return best;
}

static int by_shard(const void *a, const void *b)
{
    uint32_t x = (*(struct merge_input *const *)a)->reader.header.held[0];
    uint32_t y = (*(struct merge_input *const *)b)->reader.header.held[0];
    return COMPARE(x, y);
}

/* `regions` is the argument of vcf2pairs -r. */
static bool names_contig(const char *regions, const char *contig)
{
    for (const char *at = regions; *at && (at = strstr(at, contig)); at++)
        if ((at == regions || strchr(",{", at[-1])) && strchr(",:}", at[strlen(contig)]))
            return true;
    return false;
}

/* A stream that spans contigs may hold the start of this one behind the end of another. */
static bool is_awaited(const struct merge *merge, const char *contig)
{
    for (const struct merge_input *in = merge->inputs; in < merge->inputs + merge->count; in++)
        if (in->next.contig && !on_contig(&in->next, contig) &&
            names_contig(in->reader.header.region, contig))
            return true;
    return false;
}

/* Of the contigs that wait in streams from the same file as this one, the first in that file. */
static const char *earliest_contig(const struct merge *merge, const struct merge_input *best)
{
    for (const struct merge_input *in = merge->inputs; in < merge->inputs + merge->count; in++)
        if (in->next.contig && in->has_origin && best->has_origin &&
            origin_precedes(&in->origin, &best->origin))
            best = in;
    return best->next.contig;
}

/* Choose the next chunk, staying on the current contig while it has any. */
static void choose_sharing(struct merge *merge)
{
    const struct chunk *chosen = leftmost(merge, merge->chunk.contig);
    for (size_t i = 0; !chosen && i < merge->count; i++) {
        if (!merge->inputs[i].next.contig) continue;
        const char *contig = earliest_contig(merge, &merge->inputs[i]);
        if (!is_awaited(merge, contig)) chosen = leftmost(merge, contig);
    }
    for (size_t i = 0; !chosen && i < merge->count; i++)
        chosen = leftmost(merge, merge->inputs[i].next.contig);
    merge->sharing_count = merge->next_sharing = merge->pairs_read = 0;
    for (struct merge_input *in = merge->inputs; chosen && in < merge->inputs + merge->count; in++)
        if (on_contig(&in->next, chosen->contig) && in->next.core.start == chosen->core.start)
            merge->sharing[merge->sharing_count++] = in;
    qsort(merge->sharing, merge->sharing_count, sizeof(struct merge_input *), by_shard);
}

static int check_shards(const struct merge *merge)
{
    const struct reader *first = &merge->sharing[0]->reader;
    uint32_t shards = first->header.shards;
    const char **holders = NEW(const char *, shards);
    int result = 0;
    for (size_t i = 0; result == 0 && i < merge->sharing_count; i++) {
        const struct reader *reader = &merge->sharing[i]->reader;
        if (reader->header.shards != shards)
            result = fail("%s and %s split the pairs into different numbers of shards", first->name,
                          reader->name);
        for (uint32_t k = 0; result == 0 && k < reader->header.held_count; k++) {
            uint32_t shard = reader->header.held[k];
            if (holders[shard])
                result =
                    fail("%s repeats the pairs and region of %s", reader->name, holders[shard]);
            holders[shard] = reader->name;
        }
    }
    for (uint32_t shard = 0; result == 0 && merge->rule != ANY_SHARDS && shard < shards; shard++)
        if (!holders[shard])
            result = fail("shard %u/%u of %s is missing: name the stream of every shard", shard + 1,
                          shards, merge->sharing[0]->next.contig);
    free(holders);
    return result;
}

static int check_order(struct merge *merge)
{
    const struct chunk *chunk = &merge->chunk;
    size_t known = merge->contigs.list.count;
    size_t number = (size_t)names_add(&merge->contigs, chunk->contig);
    if (number == known) PUSH(merge->contig_ends, known, merge->contig_capacity, 0);
    if (chunk->core.start < merge->contig_ends[number])
        return fail("%s covers %s:%lld, which another stream has covered or passed",
                    merge->sharing[0]->reader.name, chunk->contig,
                    (long long)chunk->core.start + 1);
    merge->contig_ends[number] = chunk->core.end;
    return 0;
}

/* Compare the next chunk with the current one, where it follows on the same contig. */
static int check_seam(struct merge *merge, const struct merge_input *in)
{
    const struct chunk *before = &merge->chunk;
    const char *earlier = merge->chunk_stream, *name = merge->chunk_stream = in->reader.name;
    struct origin_record origin;
    if (!on_contig(before, in->next.contig) || earlier == name) return 0;
    if (merge->rule == EVERY_SHARD_AND_REGION && !merge->partitions.count &&
        before->core.end < in->next.core.start)
        report_warning("no stream covers %s:%lld-%lld, between %s and %s", before->contig,
                       (long long)before->core.end + 1, (long long)in->next.core.start, earlier,
                       name);
    if (!in->has_origin || !origin_record_find(&before->extra, &origin)) return 0;
    return inputs_expect_same(&origin.inputs, earlier, &in->origin.inputs, name);
}

/* Read the next shard's copy of the current chunk, compare it and let it go. */
static int join_shard(struct merge *merge)
{
    const struct reader *first = &merge->sharing[0]->reader;
    if (merge->joined > 1) release(&merge->sharing[merge->joined - 1]->reader.result);
    struct merge_input *in = merge->sharing[merge->joined++];
    struct reader *reader = use(merge, in);
    reader->sparse = true;
    if (reader_chunk_rest(reader, &in->next) < 0) return -1;
    bool same =
        in->next.core.end == merge->chunk.core.end && bytes_equal(&first->data, &reader->data) &&
        (first->header.content == CONTENT_SUMMARY || bytes_equal(&first->result, &reader->result));
    merge->chunk.pair_count += in->next.pair_count;
    chunk_free(&in->next);
    release(&reader->data);
    if (same) return 0;
    return fail("%s and %s are shards of different data, maps, masks, regions or releases",
                first->name, reader->name);
}

static int join_shards(struct merge *merge, size_t count)
{
    while (merge->joined < count)
        if (join_shard(merge) < 0) return -1;
    return 0;
}

const struct bytes *merge_result(struct merge *merge, size_t i)
{
    return join_shards(merge, i + 1) < 0 ? NULL : &merge->sharing[i]->reader.result;
}

/* Regions that were given the same history may each have judged their own variants. */
static void adopt_ascertainment(struct header *view, const struct header *part)
{
    view->design = part->design;
    view->kept = part->kept;
    view->kept_count = part->kept_count;
    memcpy(view->wrong_ancestral, part->wrong_ancestral, sizeof view->wrong_ancestral);
}

int merge_chunk(struct merge *merge)
{
    if (join_shards(merge, merge->sharing_count) < 0 || advance_inputs(merge) < 0) return -1;
    choose_sharing(merge);
    if (!merge->sharing_count) return 0;
    struct merge_input *first = merge->sharing[0];
    if (check_shards(merge) < 0 || check_seam(merge, first) < 0) return -1;
    chunk_free(&merge->chunk);
    merge->chunk = first->next;
    first->next = (struct chunk){0};
    first->reader.sparse = merge->sparse;
    adopt_ascertainment(merge->view, &first->reader.header);
    if (reader_chunk_rest(use(merge, first), &merge->chunk) < 0 || check_order(merge) < 0)
        return -1;
    merge->joined = 1;
    if (merge->header->content == CONTENT_SUMMARY) return 1; /* merge_result takes one at a time */
    return join_shards(merge, merge->sharing_count) < 0 ? -1 : 1;
}
