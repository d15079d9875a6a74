#include "ages/job.h"

#include <stdlib.h>

#include "ages/dating.h"
#include "ages/networks.h"
#include "ages/wanted.h"
#include "base/names.h"
#include "stream/summary.h"

#define CONSUMER "datevar"
enum { SUMMARY_VERSION = 1 };

struct job {
    struct merge merge;
    struct summary_source source;
    enum calibration calibration;
    struct dating dating;
    struct wanted wanted; /* empty for all variants */
    struct listing *listing;
    char *contig; /* of the last chunk, and where its wishes have got to */
    size_t cursor;
    uint64_t dated, inferred;
    bool imputed;
};

static int check_stream(struct job *job)
{
    const struct merge *merge = &job->merge;
    if (summary_read_source(merge, CONSUMER, &job->source) < 0) return -1;
    if (!merge->header->at_sites)
        return fail("%s has TMRCAs on a grid alone: give vcf2pairs --at-sites, or no --stride",
                    merge->name);
    if (merge->header->pair_choice == PAIRS_WITHIN)
        return fail("%s has only pairs within samples, which cannot date a variant: "
                    "leave out --within, or use vcf2pairs --near",
                    merge->name);
    const struct bytes *settings = &job->source.settings;
    if (merge->header->content != CONTENT_SUMMARY)
        job->calibration = calibration_of(merge->header);
    else if (settings->size == 2 && settings->data[0] == SUMMARY_VERSION &&
             settings->data[1] < CALIBRATIONS)
        job->calibration = settings->data[1];
    else
        return fail("%s is a summary from another version of datevar", merge->name);
    return 0;
}

static int choose_estimator(const struct job *job, enum age_rule rule, struct estimator *estimator)
{
    const char *method = job->source.method;
    enum pair_choice pairs = job->merge.header->pair_choice;
    const float *weights = age_weights(job->calibration);
    bool usual_pairs = pairs == PAIRS_ALL || pairs == PAIRS_RANDOM || pairs == PAIRS_NEAR;
    if (rule == RULE_CALIBRATED && !weights)
        return fail("no estimator is calibrated for TMRCAs from \"%s\": "
                    "use --rule paper or --rule genotypes",
                    method);
    if (rule == RULE_CALIBRATED && !usual_pairs)
        return fail("the estimator is calibrated for all, near or random pairs: "
                    "use --rule paper or --rule genotypes");
    if (rule == RULE_BEST && !weights) {
        rule = RULE_PAPER;
        report_note(
            "no estimator is calibrated for TMRCAs from \"%s\", so the paper's rule is used "
            "and there are no intervals; --rule genotypes gives them for sequence data",
            method);
    } else if (rule == RULE_BEST && !usual_pairs) {
        rule = RULE_GENOTYPES;
        report_note("these pairs are no fair sample, so ages come from the genotypes alone; "
                    "--rule paper uses the pairs");
    }
    if (rule == RULE_PAPER)
        *estimator = (struct estimator){NULL, true};
    else if (rule == RULE_GENOTYPES)
        *estimator = (struct estimator){genotype_weights(), false};
    else
        *estimator = (struct estimator){weights, true};
    return 0;
}

static int add_part(void *context, const struct bytes *part)
{
    struct job *job = context;
    if (dating_add_encoded(&job->dating, part)) return 0;
    return fail("a summary of %s is damaged, or from another version of datevar",
                job->merge.chunk.contig);
}

static int tally_chunk(struct job *job, const bool *marks)
{
    dating_choose(&job->dating, &job->merge.chunk, marks);
    dating_polarise(&job->dating);
    if (dating_tally(&job->dating, &job->merge) < 0) return -1;
    return job->merge.header->content == CONTENT_SUMMARY ? summary_parts(&job->merge, add_part, job)
                                                         : 0;
}

static int write_summary(struct job *job, const char *path, const char *command)
{
    uint8_t settings[] = {SUMMARY_VERSION, (uint8_t)job->calibration};
    struct summary_source source = {job->source.method, {settings, sizeof settings, 0}};
    struct summary_writer *writer = summary_open(path, &job->merge, CONSUMER, &source, command);
    if (!writer) return -1;
    struct bytes payload = {0};
    int got = 0;
    while (got >= 0 && (got = merge_chunk(&job->merge)) > 0) {
        if ((got = tally_chunk(job, NULL)) < 0) break;
        payload.size = 0;
        dating_encode(&job->dating, &payload);
        got = summary_write(writer, &job->merge, &payload, KEEP_DATA);
    }
    free(payload.data);
    return summary_close(writer, got);
}

static void list_absent(struct job *job, int64_t before)
{
    struct age_row row;
    while (wanted_next_absent(&job->wanted, &job->cursor, job->contig, before, &row))
        listing_row(job->listing, &row);
}

/* Finish the contig before. After the last, `contig` is NULL. */
static void enter_contig(struct job *job, const char *contig)
{
    if (job->contig && contig && !compare_contigs(job->contig, contig)) return;
    if (job->contig) list_absent(job, INT64_MAX);
    free(job->contig);
    job->contig = contig ? xstrdup(contig) : NULL;
    job->cursor = contig ? wanted_start(&job->wanted, contig) : 0;
}

static int list_chunk(struct job *job, struct estimator estimator)
{
    const struct chunk *chunk = &job->merge.chunk;
    bool *marks = job->wanted.count ? wanted_mark(&job->wanted, chunk) : NULL;
    int result = tally_chunk(job, job->merge.header->content == CONTENT_SUMMARY ? NULL : marks);
    if (result == 0) dating_estimate(&job->dating, estimator);
    job->imputed |= chunk->dosages != NULL;
    enter_contig(job, chunk->contig);
    for (uint32_t v = 0; result == 0 && v < chunk->variant_count; v++) {
        if (marks && !marks[v]) continue;
        struct age_row row = dating_row(&job->dating, v);
        list_absent(job, row.pos);
        listing_row(job->listing, &row);
        job->dated += row.status == AGE_OK;
        job->inferred += row.status == AGE_OK && row.basis == BASIS_INFERRED;
    }
    free(marks);
    return result < 0 ? -1 : listing_flush(job->listing);
}

static int write_ages(struct job *job, const struct age_options *options)
{
    struct estimator estimator;
    if (choose_estimator(job, (enum age_rule)options->rule, &estimator) < 0) return -1;
    job->listing = listing_open(options->output, (enum listing_format)options->format,
                                options->generation_time);
    if (!job->listing) return -1;
    int got = 0;
    while (got >= 0 && (got = merge_chunk(&job->merge)) > 0) got = list_chunk(job, estimator);
    if (got == 0) {
        enter_contig(job, NULL);
        list_absent(job, INT64_MAX);
    }
    if (listing_close(job->listing, got) < 0) return -1;
    if (job->inferred)
        report_note("inferred the derived allele of %llu of the %llu variants dated",
                    (unsigned long long)job->inferred, (unsigned long long)job->dated);
    if (job->imputed && estimator.weights)
        report_warning("the intervals were calibrated on sequenced genotypes, not imputed ones");
    if (job->wanted.absent)
        report_warning("%zu of the %zu variants in %s are not in the data", job->wanted.absent,
                       job->wanted.count, options->sites);
    return 0;
}

int date_variants(const struct age_options *options, const struct cli_args *args)
{
    struct job job = {0};
    int result = options->sites ? wanted_read(&job.wanted, options->sites) : 0;
    if (result == 0)
        result = merge_open(&job.merge, args->operands, args->count,
                            summary_rule(options->partial, options->allow_gaps));
    if (result == 0) result = check_stream(&job);
    job.dating = (struct dating){.scene.header = job.merge.header, .threads = args->threads};
    if (result == 0)
        result = options->partial ? write_summary(&job, options->output, args->command)
                                  : write_ages(&job, options);
    free(job.contig);
    dating_free(&job.dating);
    wanted_free(&job.wanted);
    merge_close(&job.merge);
    return result;
}
