#include "analysis/ages/variant_run.h"

#include <stdlib.h>
#include <string.h>

#include "base/names.h"

#define CONSUMER "datevar"

/* A summary's settings. Those of version 1 end before the constants, which were release 0.2.0's. */
struct settings {
    uint8_t version, calibration, constants[sizeof(uint32_t)];
};
enum { SUMMARY_VERSION = 2 };
static const uint32_t FIRST_CONSTANTS = 0xC22E3B79U;

static bool read_settings(struct variant_run *run)
{
    const struct bytes *stored = &run->source.settings;
    struct settings settings = {0};
    memcpy(settings.constants, &FIRST_CONSTANTS, sizeof settings.constants);
    if (stored->size) memcpy(&settings, stored->data, MIN(stored->size, sizeof settings));
    run->provenance.calibration = settings.calibration;
    memcpy(&run->provenance.constants, settings.constants, sizeof settings.constants);
    run->strata = settings.version == 1 ? 1 : STRATA;
    return settings.calibration < CALIBRATIONS && settings.version &&
           settings.version <= SUMMARY_VERSION &&
           stored->size ==
               (settings.version == 1 ? offsetof(struct settings, constants) : sizeof settings);
}

static int check_stream(struct variant_run *run)
{
    const struct merge *merge = &run->merge;
    if (summary_read_source(merge, CONSUMER, &run->source) < 0) return -1;
    if (header_expect_sites(merge->header, merge->name) < 0) return -1;
    if (merge->header->pair_choice == PAIRS_WITHIN)
        return fail("%s has only pairs within samples, which cannot date a variant: "
                    "leave out --within, or use vcf2pairs --near",
                    merge->name);
    if (merge->header->content != CONTENT_SUMMARY)
        run->provenance = provenance_of(merge->header);
    else if (!read_settings(run))
        return fail("%s is a summary from a later version of datevar", merge->name);
    return 0;
}

int variant_run_open(struct variant_run *run, const struct variant_options *options,
                     const struct cli_args *args)
{
    run->options = options;
    int result = options->sites ? wanted_read(&run->wanted, options->sites) : 0;
    if (result == 0)
        result = merge_open(&run->merge, args->operands, args->count,
                            summary_rule(options->partial, options->allow_gaps));
    if (result == 0) result = check_stream(run);
    run->dating = (struct dating){.sample.header = run->merge.header, .threads = args->threads};
    run->dating.sample.is_array = run->provenance.calibration == FOR_ARRAY;
    run->merge.sparse = true;
    return result;
}

void variant_run_close(struct variant_run *run)
{
    free(run->contig);
    dating_free(&run->dating);
    wanted_free(&run->wanted);
    merge_close(&run->merge);
}

static int add_part(void *context, const struct bytes *part)
{
    struct variant_run *run = context;
    if (dating_add_encoded(&run->dating, part, run->strata, !run->parts++)) return 0;
    return fail("a summary of %s is damaged, or its parts are from different releases",
                run->merge.chunk.contig);
}

static int tally_chunk(struct variant_run *run, const bool *marks)
{
    dating_choose(&run->dating, &run->merge.chunk, marks);
    dating_polarise(&run->dating);
    run->parts = 0;
    if (dating_tally(&run->dating, &run->merge) < 0) return -1;
    return run->merge.header->content == CONTENT_SUMMARY ? summary_parts(&run->merge, add_part, run)
                                                         : 0;
}

int variant_run_summarise(struct variant_run *run, const char *command)
{
    struct settings settings = {SUMMARY_VERSION, (uint8_t)run->provenance.calibration, {0}};
    memcpy(settings.constants, &run->provenance.constants, sizeof settings.constants);
    struct summary_source source = {run->source.method, {(uint8_t *)&settings, sizeof settings, 0}};
    run->dating.tallying = TALLY_BOTH;
    struct summary_writer *writer =
        summary_open(run->options->output, &run->merge, CONSUMER, &source, command);
    if (!writer) return -1;
    struct bytes payload = {0};
    int got = 0;
    while (got >= 0 && (got = merge_chunk(&run->merge)) > 0) {
        if ((got = tally_chunk(run, NULL)) < 0) break;
        payload.size = 0;
        dating_encode(&run->dating, &payload);
        got = summary_write(writer, &run->merge, &payload, KEEP_DATA);
    }
    free(payload.data);
    return summary_close(writer, got);
}

static void list_absent(struct variant_run *run, const struct variant_lister *lister,
                        int64_t before)
{
    struct age_row row;
    while (wanted_next_absent(&run->wanted, &run->cursor, run->contig, before, &row))
        lister->row(lister->context, &row, NO_INDEX);
}

/* Finish the contig before. After the last, `contig` is NULL. */
static void enter_contig(struct variant_run *run, const struct variant_lister *lister,
                         const char *contig)
{
    if (run->contig && contig && !compare_contigs(run->contig, contig)) return;
    if (run->contig) list_absent(run, lister, INT64_MAX);
    free(run->contig);
    run->contig = contig ? xstrdup(contig) : NULL;
    run->cursor = contig ? wanted_start(&run->wanted, contig) : 0;
    run->contigs++;
}

static int list_chunk(struct variant_run *run, const struct variant_lister *lister)
{
    const struct chunk *chunk = &run->merge.chunk;
    bool *marks = run->wanted.count ? wanted_mark(&run->wanted, chunk) : NULL;
    bool whole = lister->tallies_unwanted || run->merge.header->content == CONTENT_SUMMARY;
    int result = tally_chunk(run, whole ? NULL : marks);
    enter_contig(run, lister, chunk->contig);
    if (result == 0) result = lister->estimate(lister->context);
    for (uint32_t v = 0; result == 0 && v < chunk->variant_count; v++) {
        if (marks && !marks[v]) continue;
        struct age_row row = dating_row(&run->dating, v);
        list_absent(run, lister, row.pos);
        lister->row(lister->context, &row, run->dating.target_of[v]);
    }
    free(marks);
    return result == 0 && lister->flush ? lister->flush(lister->context) : result;
}

int variant_run_list(struct variant_run *run, const struct variant_lister *lister)
{
    int got = 0;
    while (got >= 0 && (got = merge_chunk(&run->merge)) > 0) got = list_chunk(run, lister);
    if (got < 0) return -1;
    enter_contig(run, lister, NULL);
    list_absent(run, lister, INT64_MAX);
    if (run->wanted.absent)
        report_warning("%zu of the %zu variants in %s are not in the data", run->wanted.absent,
                       run->wanted.count, run->options->sites);
    return 0;
}
