#include "analysis/ages/run.h"

struct datevar {
    struct variant_run variants;
    struct estimator estimator;
    struct listing *listing;
    uint64_t dated, inferred, overruled;
    bool imputed;
};

/* Why the pairs are of no use to the weights of their method, or NULL. */
static const char *pairs_fault(const struct variant_run *run)
{
    const struct header *header = run->merge.header;
    if (!is_fair_sample(header->pair_choice))
        return "these pairs are no fair sample, as all, near or random pairs are";
    if (!is_calibrated(run->provenance))
        return "the estimator was calibrated for other constants than made these TMRCAs";
    if (header->design == DESIGN_ARRAY && run->provenance.calibration != FOR_ARRAY)
        return "an array was decoded as sequence";
    return NULL;
}

static int choose_estimator(struct variant_run *run, enum age_rule rule,
                            struct estimator *estimator)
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
    bool array = sample_is_array(&run->dating.sample);
    if (rule == RULE_GENOTYPES) weights = age_weights(array ? FOR_ARRAY : FOR_GAMMA);
    *estimator = (struct estimator){rule == RULE_PAPER ? NULL : weights, rule != RULE_GENOTYPES};
    run->dating.tallying = rule == RULE_PAPER ? TALLY_ALL : TALLY_SUBSAMPLE;
    return 0;
}

static int estimate_chunk(void *context)
{
    struct datevar *run = context;
    dating_estimate(&run->variants.dating, run->estimator);
    run->imputed |= run->variants.merge.chunk.dosages != NULL;
    return 0;
}

static void list_row(void *context, const struct age_row *row, uint32_t target)
{
    (void)target;
    struct datevar *run = context;
    listing_row(run->listing, row);
    run->dated += row->status == AGE_OK;
    run->inferred += row->status == AGE_OK && row->basis == BASIS_INFERRED;
    run->overruled += row->status == AGE_OK && row->basis == BASIS_OVERRULED;
}

static int flush_rows(void *context)
{
    return listing_flush(((struct datevar *)context)->listing);
}

static int write_ages(struct datevar *run, const struct age_options *options)
{
    if (choose_estimator(&run->variants, (enum age_rule)options->rule, &run->estimator) < 0)
        return -1;
    run->listing = listing_open(options->variants.output, (enum listing_format)options->format,
                                options->generation_time);
    if (!run->listing) return -1;
    const struct variant_lister lister = {run, estimate_chunk, list_row, flush_rows, false};
    if (listing_close(run->listing, variant_run_list(&run->variants, &lister)) < 0) return -1;
    if (run->inferred)
        report_note("inferred the derived allele of %llu of the %llu variants dated",
                    (unsigned long long)run->inferred, (unsigned long long)run->dated);
    if (run->overruled)
        report_note("overruled the given ancestral allele of %llu variants",
                    (unsigned long long)run->overruled);
    if (run->imputed && run->estimator.weights)
        report_warning("the intervals were calibrated on sequenced genotypes, not imputed ones");
    return 0;
}

int date_variants(const struct age_options *options, const struct cli_args *args)
{
    struct datevar run = {0};
    int result = variant_run_open(&run.variants, &options->variants, args);
    if (result == 0)
        result = options->variants.partial ? variant_run_summarise(&run.variants, args->command)
                                           : write_ages(&run, options);
    variant_run_close(&run.variants);
    return result;
}
