#include "analysis/ages/run.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/ages/dating.h"
#include "analysis/ages/networks.h"
#include "analysis/ages/wanted.h"
#include "base/names.h"
#include "stream/summary.h"

#define CONSUMER "datevar"

/* A summary's settings. Those of version 1 end before the constants, which were release 0.2.0's. */
struct settings {
    uint8_t version, calibration, constants[sizeof(uint32_t)];
};
enum { SUMMARY_VERSION = 2 };
static const uint32_t FIRST_CONSTANTS = 0xC22E3B79U;

struct datevar {
    struct merge merge;
    struct summary_source source;
    struct provenance provenance;
    size_t strata, parts; /* of tallies in each summary; and the summaries added to this chunk */
    struct dating dating;
    struct wanted wanted; /* empty for all variants */
    struct listing *listing;
    char *contig; /* of the last chunk, and where its requests have got to */
    size_t cursor;
    uint64_t dated, inferred, overruled;
    bool imputed;
};

static bool read_settings(struct datevar *run)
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

static int check_stream(struct datevar *run)
{
    const struct merge *merge = &run->merge;
    if (summary_read_source(merge, CONSUMER, &run->source) < 0) return -1;
    if (!merge->header->at_sites)
        return fail("%s has TMRCAs on a grid alone: give vcf2pairs --at-sites, or no --stride",
                    merge->name);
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

/* Why the pairs are of no use to the weights of their method, or NULL. */
static const char *pairs_fault(const struct datevar *run)
{
    const struct header *header = run->merge.header;
    enum pair_choice pairs = header->pair_choice;
    if (pairs != PAIRS_ALL && pairs != PAIRS_RANDOM && pairs != PAIRS_NEAR)
        return "these pairs are no fair sample, as all, near or random pairs are";
    if (!is_calibrated(run->provenance))
        return "the estimator was calibrated for other constants than made these TMRCAs";
    if (header->design == DESIGN_ARRAY && run->provenance.calibration != FOR_ARRAY)
        return "an array was decoded as sequence";
    return NULL;
}

static int choose_estimator(struct datevar *run, enum age_rule rule, struct estimator *estimator)
{
    const char *method = run->source.method, *fault = pairs_fault(run);
    const float *weights = age_weights(run->provenance.calibration);
    if (rule == RULE_CALIBRATED && !weights)
        return fail("no estimator is calibrated for TMRCAs from \"%s\": "
                    "use --rule paper or --rule genotypes",
                    method);
    if (rule == RULE_CALIBRATED && fault)
        return fail("%s: use --rule paper or --rule genotypes", fault);
    if (rule == RULE_BEST && !weights) {
        rule = RULE_PAPER;
        report_note(
            "no estimator is calibrated for TMRCAs from \"%s\", so the paper's rule is used "
            "and there are no intervals; --rule genotypes gives them",
            method);
    } else if (rule == RULE_BEST && fault) {
        rule = RULE_GENOTYPES;
        report_note("%s, so ages come from the genotypes alone; --rule paper uses the pairs",
                    fault);
    }
    bool array = run->dating.sample.is_array || run->merge.header->design == DESIGN_ARRAY;
    if (rule == RULE_GENOTYPES) weights = age_weights(array ? FOR_ARRAY : FOR_GAMMA);
    *estimator = (struct estimator){rule == RULE_PAPER ? NULL : weights, rule != RULE_GENOTYPES};
    run->dating.tallying = rule == RULE_PAPER ? TALLY_ALL : TALLY_SUBSAMPLE;
    return 0;
}

static int add_part(void *context, const struct bytes *part)
{
    struct datevar *run = context;
    if (dating_add_encoded(&run->dating, part, run->strata, !run->parts++)) return 0;
    return fail("a summary of %s is damaged, or its parts are from different releases",
                run->merge.chunk.contig);
}

static int tally_chunk(struct datevar *run, const bool *marks)
{
    dating_choose(&run->dating, &run->merge.chunk, marks);
    dating_polarise(&run->dating);
    run->parts = 0;
    if (dating_tally(&run->dating, &run->merge) < 0) return -1;
    return run->merge.header->content == CONTENT_SUMMARY ? summary_parts(&run->merge, add_part, run)
                                                         : 0;
}

static int write_summary(struct datevar *run, const char *path, const char *command)
{
    struct settings settings = {SUMMARY_VERSION, (uint8_t)run->provenance.calibration, {0}};
    memcpy(settings.constants, &run->provenance.constants, sizeof settings.constants);
    struct summary_source source = {run->source.method, {(uint8_t *)&settings, sizeof settings, 0}};
    run->dating.tallying = TALLY_BOTH;
    struct summary_writer *writer = summary_open(path, &run->merge, CONSUMER, &source, command);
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

static void list_absent(struct datevar *run, int64_t before)
{
    struct age_row row;
    while (wanted_next_absent(&run->wanted, &run->cursor, run->contig, before, &row))
        listing_row(run->listing, &row);
}

/* Finish the contig before. After the last, `contig` is NULL. */
static void enter_contig(struct datevar *run, const char *contig)
{
    if (run->contig && contig && !compare_contigs(run->contig, contig)) return;
    if (run->contig) list_absent(run, INT64_MAX);
    free(run->contig);
    run->contig = contig ? xstrdup(contig) : NULL;
    run->cursor = contig ? wanted_start(&run->wanted, contig) : 0;
}

static int list_chunk(struct datevar *run, struct estimator estimator)
{
    const struct chunk *chunk = &run->merge.chunk;
    bool *marks = run->wanted.count ? wanted_mark(&run->wanted, chunk) : NULL;
    int result = tally_chunk(run, run->merge.header->content == CONTENT_SUMMARY ? NULL : marks);
    if (result == 0) dating_estimate(&run->dating, estimator);
    run->imputed |= chunk->dosages != NULL;
    enter_contig(run, chunk->contig);
    for (uint32_t v = 0; result == 0 && v < chunk->variant_count; v++) {
        if (marks && !marks[v]) continue;
        struct age_row row = dating_row(&run->dating, v);
        list_absent(run, row.pos);
        listing_row(run->listing, &row);
        run->dated += row.status == AGE_OK;
        run->inferred += row.status == AGE_OK && row.basis == BASIS_INFERRED;
        run->overruled += row.status == AGE_OK && row.basis == BASIS_OVERRULED;
    }
    free(marks);
    return result < 0 ? -1 : listing_flush(run->listing);
}

static int write_ages(struct datevar *run, const struct age_options *options)
{
    struct estimator estimator;
    if (choose_estimator(run, (enum age_rule)options->rule, &estimator) < 0) return -1;
    run->listing = listing_open(options->output, (enum listing_format)options->format,
                                options->generation_time);
    if (!run->listing) return -1;
    int got = 0;
    while (got >= 0 && (got = merge_chunk(&run->merge)) > 0) got = list_chunk(run, estimator);
    if (got == 0) {
        enter_contig(run, NULL);
        list_absent(run, INT64_MAX);
    }
    if (listing_close(run->listing, got) < 0) return -1;
    if (run->inferred)
        report_note("inferred the derived allele of %llu of the %llu variants dated",
                    (unsigned long long)run->inferred, (unsigned long long)run->dated);
    if (run->overruled)
        report_note("overruled the given ancestral allele of %llu variants",
                    (unsigned long long)run->overruled);
    if (run->imputed && estimator.weights)
        report_warning("the intervals were calibrated on sequenced genotypes, not imputed ones");
    if (run->wanted.absent)
        report_warning("%zu of the %zu variants in %s are not in the data", run->wanted.absent,
                       run->wanted.count, options->sites);
    return 0;
}

int date_variants(const struct age_options *options, const struct cli_args *args)
{
    struct datevar run = {0};
    int result = options->sites ? wanted_read(&run.wanted, options->sites) : 0;
    if (result == 0)
        result = merge_open(&run.merge, args->operands, args->count,
                            summary_rule(options->partial, options->allow_gaps));
    if (result == 0) result = check_stream(&run);
    run.dating = (struct dating){.sample.header = run.merge.header, .threads = args->threads};
    run.dating.sample.is_array = run.provenance.calibration == FOR_ARRAY;
    run.merge.sparse = true;
    if (result == 0)
        result = options->partial ? write_summary(&run, options->output, args->command)
                                  : write_ages(&run, options);
    free(run.contig);
    dating_free(&run.dating);
    wanted_free(&run.wanted);
    merge_close(&run.merge);
    return result;
}
