#include "tmrca/import/join.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/order.h"
#include "stream/codes.h"

/* No table lists the points of fixed alleles, so they look at least this far. */
enum { UNLISTED_REACH = 10000 };

struct join_run {
    const struct foreign *foreign;
    int64_t reach;
    bool strict;
    const struct foreign_contig *contig;
    atomic_size_t cells, unmatched; /* at listed points */
};

static size_t first_entry_from(const struct series *series, int64_t position)
{
    entry least = entry_make(position, 0);
    return lower_bound(&least, series->entries, series->count, sizeof least, compare_uint64);
}

/* *next is the first entry at or after an earlier position, and moves on. NULL if none is in reach.
 */
static const entry *nearest_entry(const struct series *series, size_t *next, int64_t position,
                                  int64_t reach)
{
    const entry *e = series->entries;
    while (*next < series->count && entry_position(e[*next]) < position) ++*next;
    int64_t left = *next ? position - entry_position(e[*next - 1]) : INT64_MAX;
    int64_t right = *next < series->count ? entry_position(e[*next]) - position : INT64_MAX;
    return MIN(left, right) > reach ? NULL : &e[*next - (left <= right)];
}

static int fill_lane(struct join_run *run, const struct chunk *chunk, struct batch *batch,
                     uint32_t lane)
{
    const struct foreign *foreign = run->foreign;
    const struct npy *array = foreign->array.values ? &foreign->array : NULL;
    struct pair pair = batch->pairs[lane];
    uint32_t index = pair_index_find(array ? &foreign->rows : &run->contig->pairs, pair);
    if (index == NO_INDEX)
        return fail(
            "there are no TMRCAs for %s,%s on %s to import: name the pairs with vcf2pairs --pairs",
            foreign->roster->names[pair.a], foreign->roster->names[pair.b], chunk->contig);
    const struct series *series = &run->contig->series[array ? 0 : index];
    size_t next = first_entry_from(series, chunk->core.start), cells = 0, unmatched = 0;
    for (size_t p = 0; p < chunk->point_count; p++) {
        bool listed = point_is_listed(&chunk->points[p]);
        const entry *found = nearest_entry(series, &next, chunk->points[p].position,
                                           listed ? run->reach : MAX(run->reach, UNLISTED_REACH));
        uint32_t value = found ? entry_value(*found) : MEAN_NONE;
        int mean =
            array && found
                ? foreign_mean_code(foreign, npy_value(array, foreign->row_numbers[index], value))
                : (int)(value >> 8);
        if (mean < 0)
            return fail("the array's TMRCA at [%zu, %u] must be above 0 and finite, or NaN",
                        foreign->row_numbers[index], value);
        batch->mean[p * batch->count + lane] = (uint16_t)mean;
        batch->shape[p * batch->count + lane] = (uint8_t)value;
        cells += listed;
        unmatched += listed && !found;
    }
    run->cells += cells;
    run->unmatched += unmatched;
    return 0;
}

static int work(void *context, int worker, const struct chunk *chunk, struct batch *batch)
{
    (void)worker;
    batch_reserve(batch, chunk->row_count);
    for (uint32_t lane = 0; chunk->point_count && lane < batch->count; lane++)
        if (fill_lane(context, chunk, batch, lane) < 0) return -1;
    return 0;
}

/* Whether half the listed points have a TMRCA for some pair. Positions from another build, or
 * counted from 0, match a few by chance. */
static bool mostly_matched(const struct foreign_contig *contig, const struct chunk *chunk)
{
    bool *matched = NEW(bool, chunk->point_count);
    size_t listed = 0, count = 0;
    for (uint32_t p = 0; p < chunk->point_count; p++) listed += point_is_listed(&chunk->points[p]);
    for (size_t i = 0; i < contig->count && 2 * count < listed; i++) {
        size_t next = first_entry_from(&contig->series[i], chunk->core.start);
        for (uint32_t p = 0; p < chunk->point_count; p++) {
            if (matched[p] || !point_is_listed(&chunk->points[p])) continue;
            matched[p] = nearest_entry(&contig->series[i], &next, chunk->points[p].position, 0);
            count += matched[p];
        }
    }
    free(matched);
    return 2 * count >= listed;
}

static int begin_chunk(void *context, struct chunk *chunk)
{
    struct join_run *run = context;
    const struct strings *contigs = &run->foreign->contig_names.list;
    chunk_row_per_point(chunk);
    run->contig = foreign_find_contig(run->foreign, chunk->contig);
    if (!chunk->point_count) return 0;
    if (!run->contig)
        return fail("there are no TMRCAs on %s to import (the first are on %s): choose the region "
                    "with vcf2pairs -r",
                    chunk->contig, contigs->items[0]);
    if (!run->strict || mostly_matched(run->contig, chunk)) return 0;
    return fail("most positions in %s:%lld-%lld have no TMRCA to import. Both must be on one build "
                "and count from 1; for TMRCAs at fewer positions, use --nearest or vcf2pairs -r",
                chunk->contig, (long long)chunk->core.start + 1, (long long)chunk->core.end);
}

int foreign_join(const struct foreign *foreign, int64_t reach, struct reader *reader,
                 const char *output, const struct cli_args *args)
{
    if (foreign->strangers &&
        !(foreign->array.values ? foreign->rows.count : foreign->contig_names.list.count))
        return fail("no pair to import is in the stream, whose haplotypes have names like %s",
                    foreign->roster->names[0]);
    if (!foreign->contig_names.list.count)
        return fail("no row to import has two different haplotypes");
    if (foreign->strangers)
        report_note("rows with a haplotype that is not in the stream: %zu", foreign->strangers);
    struct join_run run = {.foreign = foreign, .reach = MAX(reach, 0), .strict = reach < 0};
    struct stage_product product = {.path = output,
                                    .content = CONTENT_TMRCAS,
                                    .method = "import",
                                    .planes = foreign->has_shapes ? PLANE_SHAPE : 0};
    if (stage_run(&(struct stage){begin_chunk, work}, &run, reader, &product, args->command,
                  args->threads) < 0)
        return -1;
    if (run.unmatched)
        report_warning("%zu of %zu TMRCAs are NA, for want of one to import at that position",
                       (size_t)run.unmatched, (size_t)run.cells);
    return 0;
}
