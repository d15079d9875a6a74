/* ldsc-h2: stratified LD-score regression of one trait or many. */
#include <math.h>
#include <string.h>

#include "analysis/ldsc/least_squares.h"
#include "analysis/ldsc/run.h"
#include "base/cli.h"

static void check_options(const struct h2_options *o)
{
    if (!o->scores.whole == !o->scores.split) cli_misuse("give one of --ref-ld and --ref-ld-chr");
    if (!o->weights.whole == !o->weights.split) cli_misuse("give one of --w-ld and --w-ld-chr");
    if (o->overlap && !o->all_snps &&
        !(o->scores.split ? o->frequencies.split : o->frequencies.whole))
        cli_misuse("--overlap-annot needs --frqfile%s", o->scores.split ? "-chr" : "");
    if (!o->out && (o->overlap || o->coefficients || o->covariance || o->deleted))
        cli_misuse("--overlap-annot and the --print options write files, and need --out PREFIX");
    if (isnan(o->sample_prevalence) != isnan(o->population_prevalence))
        cli_misuse("--samp-prev and --pop-prev go together");
}

static struct h2_options parse_options(int argc, char **argv)
{
    struct h2_options o = {.sample_prevalence = NAN,
                           .population_prevalence = NAN,
                           .regression = {.intercept = NAN, .chi2_max = NAN, .two_step = NAN}};
    struct regression_options *r = &o.regression;
    int64_t blocks = 200;
    bool no_intercept = false;
    const struct cli_option options[] = {
        CLI_LIST(0, "h2", "FILE", &o.traits, "a trait's statistics; may repeat, or be operands"),
        CLI_TEXT(0, "ref-ld", "PREFIX,...", &o.scores.whole, "the annotations' LD scores"),
        CLI_TEXT(0, "ref-ld-chr", "PREFIX,...", &o.scores.split, "the same, by chromosome"),
        CLI_TEXT(0, "w-ld", "PREFIX", &o.weights.whole, "LD scores for the weights"),
        CLI_TEXT(0, "w-ld-chr", "PREFIX", &o.weights.split, "the same, by chromosome"),
        CLI_FLAG(0, "overlap-annot", &o.overlap, "read the annotations, for .results and tau*"),
        CLI_TEXT(0, "frqfile", "PREFIX", &o.frequencies.whole, "the annotated SNPs' frequencies"),
        CLI_TEXT(0, "frqfile-chr", "PREFIX", &o.frequencies.split, "the same, by chromosome"),
        CLI_TEXT('o', "out", "PREFIX", &o.out, "the start of the output files' names"),
        CLI_FLAG(0, "not-M-5-50", &o.all_snps, "heritability of all SNPs, not of common ones"),
        CLI_TEXT(0, "M", "N,...", &o.sizes, "each annotation's number of SNPs, for the M files"),
        CLI_REAL(0, "chisq-max", "X", &r->chi2_max, 1e-9, 1e300, "keep statistics below this"),
        CLI_REAL(0, "intercept-h2", "X", &r->intercept, 1e-9, 1e9, "fix the intercept"),
        CLI_FLAG(0, "no-intercept", &no_intercept, "fix the intercept at 1"),
        CLI_REAL(0, "two-step", "X", &r->two_step, 1e-9, 1e300,
                 "with one score, fit the intercept below X (default 30)"),
        CLI_INT(0, "n-blocks", "N", &blocks, 2, 1e5, "jackknife blocks (default 200)"),
        CLI_FLAG(0, "invert-anyway", &r->allow_collinear, "accept nearly collinear scores"),
        CLI_REAL(0, "samp-prev", "P", &o.sample_prevalence, 1e-9, 1 - 1e-9, "the share of cases"),
        CLI_REAL(0, "pop-prev", "K", &o.population_prevalence, 1e-9, 1 - 1e-9,
                 "the prevalence, for the liability scale"),
        CLI_FLAG(0, "print-coefficients", &o.coefficients, "add the coefficients to .results"),
        CLI_FLAG(0, "print-cov", &o.covariance, "write their covariance"),
        CLI_FLAG(0, "print-delete-vals", &o.deleted, "write the jackknife's estimates"),
        CLI_FLAG(0, "all-enrichments", &o.all_enrichments,
                 "even of centred annotations, like ldsc"),
        CLI_END};
    const struct cli_tool tool = {"ldsc-h2", "[SUMSTATS...]",
                                  "Partition heritability by stratified LD-score regression.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    check_options(&o);
    if (no_intercept && !isnan(r->intercept))
        cli_misuse("give only one of --no-intercept and --intercept-h2");
    if (no_intercept) r->intercept = 1;
    if (!isnan(r->intercept) && !isnan(r->two_step))
        cli_misuse("--two-step fits the intercept, so it cannot go with a fixed one");
    r->blocks = (size_t)blocks;
    for (size_t i = 0; i < args.count; i++)
        if (!o.traits.count || strcmp(args.operands[i], "-") != 0)
            strings_add(&o.traits, args.operands[i]);
    o.threads = blas_use_calling_threads(args.threads);
    return o;
}

int main(int argc, char **argv)
{
    struct h2_options options = parse_options(argc, argv);
    int result = partition_heritability(&options);
    strings_free(&options.traits);
    return cli_status(result);
}
