/* Each chunk's pairs are searched for leads: seeds, or pieces of tracts. A partial summary holds
 * those, with the chunk. Whichever run prints the table follows them up. */
#include "analysis/segments/run.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/segments/tracts.h"
#include "analysis/segments/young.h"
#include "base/parallel.h"
#include "stream/summary.h"

static const char CONSUMER[] = "tmrca-segments";

struct searcher {
    struct batch batch;
    struct bytes leads;
};

struct run {
    const struct segment_options *options;
    struct segment_criteria criteria;
    struct merge merge;
    struct summary_source source;
    struct searcher *searchers;
    int threads;

    /* Of the current chunk. */
    struct bytes leads;
    struct class_rates rates;
    struct binned binned;
    struct seeder seeder;
    struct tract_cutter *cutter;
};

static int adopt_summary_criteria(struct run *run)
{
    const struct bytes *stored = &run->source.settings;
    struct segment_criteria *criteria = &run->criteria, given = *criteria;
    if (stored->size == sizeof *criteria) memcpy(criteria, stored->data, sizeof *criteria);
    if (stored->size != sizeof *criteria || !(criteria->threshold >= LEAST_THRESHOLD) ||
        !(criteria->threshold <= MOST_THRESHOLD && criteria->least_morgans >= 0))
        return fail("%s is damaged: bad settings", run->merge.name);
    if (!run->options->criteria_given ||
        (given.threshold == criteria->threshold && given.least_morgans == criteria->least_morgans &&
         given.older == criteria->older && given.from_tmrcas <= criteria->from_tmrcas))
        return 0;
    return fail("%s was made with another threshold or length: repeat all its options, or none",
                run->merge.name);
}

/* Young segments need only the genotypes. But TMRCAs that are true, or another program's, are there
 * to be looked at. */
static int prepare(struct run *run)
{
    const struct header *header = run->merge.header;
    struct segment_criteria *criteria = &run->criteria;
    if (header->content == CONTENT_PAIRS && !criteria->from_tmrcas)
        run->source.method = header->method;
    else if (summary_read_source(&run->merge, CONSUMER, &run->source) < 0)
        return -1;
    if (header->content == CONTENT_SUMMARY) return adopt_summary_criteria(run);
    criteria->from_tmrcas |= !strcmp(header->method, "truth") || !strcmp(header->method, "import");
    run->source.settings = (struct bytes){(uint8_t *)criteria, sizeof *criteria, 0};
    return 0;
}

static int take(void *context, int worker)
{
    struct run *run = context;
    return merge_batch(&run->merge, &run->searchers[worker].batch);
}

static int search(void *context, int worker)
{
    const struct run *run = context;
    struct searcher *searcher = &run->searchers[worker];
    searcher->leads.size = 0;
    if (run->cutter)
        cut_tracts(run->cutter, &searcher->batch, &searcher->leads);
    else
        seed_batch(&run->seeder, &searcher->batch, &searcher->leads);
    return 0;
}

static int hand_in(void *context, int worker)
{
    struct run *run = context;
    const struct bytes *found = &run->searchers[worker].leads;
    bytes_append(&run->leads, found->data, found->size);
    return 0;
}

static int search_pairs(struct run *run)
{
    const struct chunk *chunk = &run->merge.chunk;
    if (run->criteria.from_tmrcas)
        run->cutter = tract_cutter_new(run->merge.header, chunk, &run->criteria);
    else
        seeder_init(&run->seeder, &run->binned, binned_from(&run->binned, chunk->core.start),
                    binned_from(&run->binned, chunk->core.end), &run->criteria, &run->rates);
    int result = parallel_pipeline(run->threads, &(struct pipeline){take, search, hand_in}, run);
    tract_cutter_free(run->cutter);
    seeder_free(&run->seeder);
    return result;
}

static int fail_damaged(const struct chunk *chunk)
{
    return fail("a partial summary is damaged at %s:%lld", chunk->contig,
                (long long)chunk->core.start + 1);
}

/* Both kinds of lead start with their pair. */
static int add_part(void *context, const struct bytes *part)
{
    struct run *run = context;
    size_t size = run->criteria.from_tmrcas ? sizeof(struct piece) : sizeof(struct seed);
    if (part->size % size) return fail_damaged(&run->merge.chunk);
    for (size_t at = 0; at < part->size; at += size) {
        struct pair pair;
        memcpy(&pair, part->data + at, sizeof pair);
        if (pair.a == pair.b || MAX(pair.a, pair.b) >= header_haplotypes(run->merge.header))
            return fail_damaged(&run->merge.chunk);
    }
    bytes_append(&run->leads, part->data, part->size);
    return 0;
}

static int bin_chunk(struct run *run)
{
    const struct header *header = run->merge.header;
    const struct chunk *chunk = &run->merge.chunk;
    uint32_t present = present_haplotypes(header, chunk);
    if (MAX(present, 2) != run->rates.haplotypes)
        class_rates_init(&run->rates, header_sizes(header), header_kept(header), present);
    binned_free(&run->binned);
    return binned_init(&run->binned, header, chunk, &run->criteria, &run->rates);
}

/* The leads of the next chunk: 1, or 0 at the end, or -1. */
static int next_leads(struct run *run)
{
    int got = merge_chunk(&run->merge);
    if (got <= 0) return got;
    run->leads.size = 0;
    if (!run->criteria.from_tmrcas && bin_chunk(run) < 0) return -1;
    bool summary = run->merge.header->content == CONTENT_SUMMARY;
    return (summary ? summary_parts(&run->merge, add_part, run) : search_pairs(run)) < 0 ? -1 : 1;
}

static int write_partial(struct run *run, const char *command)
{
    struct summary_writer *writer =
        summary_open(run->options->output, &run->merge, CONSUMER, &run->source, command);
    int got = writer ? 0 : -1;
    while (got == 0 && (got = next_leads(run)) > 0)
        got = summary_write(writer, &run->merge, &run->leads, KEEP_DATA);
    return summary_close(writer, got);
}

static int follow_leads(struct run *run, struct young_finder *finder, struct tract_joiner *joiner)
{
    const struct chunk *chunk = &run->merge.chunk;
    char *contig = NULL;
    int64_t end = 0;
    int got = 0;
    while (got == 0 && (got = next_leads(run)) > 0) {
        bool continues = contig && !strcmp(contig, chunk->contig) && end == chunk->core.start;
        free(contig);
        contig = xstrdup(chunk->contig);
        end = chunk->core.end;
        if (run->criteria.from_tmrcas)
            tract_joiner_add(joiner, chunk, continues, &run->leads);
        else
            young_finder_add(finder, chunk, continues, &run->binned, &run->rates, &run->leads);
        got = output_flush(joiner->printer->out);
    }
    free(contig);
    return got;
}

static int write_table(struct run *run)
{
    const struct header *header = run->merge.header;
    struct segment_printer printer;
    int result = segment_printer_open(&printer, run->options->output, &run->options->style, header);
    struct young_finder *finder = young_finder_new(header, &run->criteria, &printer, run->threads);
    struct tract_joiner joiner = {.criteria = &run->criteria, .printer = &printer};
    if (result == 0) result = follow_leads(run, finder, &joiner);
    if (result == 0) {
        young_finder_finish(finder);
        tract_joiner_finish(&joiner);
    }
    young_finder_free(finder);
    tract_joiner_free(&joiner);
    return segment_printer_close(&printer, result);
}

int segments_run(const struct segment_options *options, const struct cli_args *args)
{
    struct run run = {.options = options,
                      .criteria = options->criteria,
                      .searchers = NEW(struct searcher, (size_t)args->threads),
                      .threads = args->threads};
    int result = merge_open(&run.merge, args->operands, args->count,
                            summary_rule(options->partial, options->allow_gaps));
    if (result == 0) result = prepare(&run);
    if (result == 0)
        result = options->partial ? write_partial(&run, args->command) : write_table(&run);
    for (int i = 0; i < run.threads; i++) {
        batch_free(&run.searchers[i].batch);
        free(run.searchers[i].leads.data);
    }
    binned_free(&run.binned);
    FREE_ALL(run.searchers, run.leads.data);
    merge_close(&run.merge);
    return result;
}
