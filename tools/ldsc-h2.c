/* ldsc-h2: stratified LD-score regression of one trait or many. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "base/parallel.h"
#include "ldsc/files.h"
#include "ldsc/least_squares.h"
#include "ldsc/results.h"

#define FEW_SNPS 0.25 /* a trait's, as a share of those with LD scores */

/* The two options that name one kind of file: as a whole, or by chromosome. */
struct prefix_options {
    const char *whole, *split;
};

struct options {
    struct strings traits;
    struct prefix_options scores, weights, frequencies;
    const char *out;
    bool overlap, all_snps, no_intercept, coefficients, covariance, deleted, all_enrichments;
    double sample_prevalence, population_prevalence;
    int64_t blocks;
    struct regression_options regression;
    int threads;
};

static void check_options(struct options *o)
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
    if (o->no_intercept && !isnan(o->regression.intercept))
        cli_misuse("give only one of --no-intercept and --intercept-h2");
    if (o->no_intercept) o->regression.intercept = 1;
    o->regression.blocks = (size_t)o->blocks;
}

static struct options parse_options(int argc, char **argv)
{
    struct options o = {.sample_prevalence = NAN,
                        .population_prevalence = NAN,
                        .blocks = 200,
                        .regression = {.intercept = NAN, .chi2_max = NAN, .two_step = 30}};
    struct regression_options *r = &o.regression;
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
        CLI_REAL(0, "chisq-max", "X", &r->chi2_max, 1e-9, 1e300, "keep statistics below this"),
        CLI_REAL(0, "intercept-h2", "X", &r->intercept, 1e-9, 1e9, "fix the intercept"),
        CLI_FLAG(0, "no-intercept", &o.no_intercept, "fix the intercept at 1"),
        CLI_REAL(0, "two-step", "X", &r->two_step, 1e-9, 1e300,
                 "with one score, fit the intercept below X (default 30)"),
        CLI_INT(0, "n-blocks", "N", &o.blocks, 2, 1e5, "jackknife blocks (default 200)"),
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
    for (size_t i = 0; i < args.count; i++)
        if (!o.traits.count || strcmp(args.operands[i], "-") != 0)
            strings_add(&o.traits, args.operands[i]);
    o.threads = blas_use_calling_threads(args.threads);
    return o;
}

/* Add the pattern of each comma-separated prefix. */
static void add_patterns(struct strings *patterns, struct prefix_options prefixes)
{
    char *list = xstrdup(prefixes.split ? prefixes.split : prefixes.whole);
    for (char *rest = list, *prefix; (prefix = strsep(&rest, ","));) {
        char *pattern = prefixes.split ? chromosome_pattern(prefix) : xstrdup(prefix);
        strings_add(patterns, pattern);
        free(pattern);
    }
    free(list);
}

static int read_model(struct reference *reference, struct overlap *overlap, const struct options *o)
{
    char *weights = o->weights.split ? chromosome_pattern(o->weights.split) : NULL;
    char *frequencies = o->frequencies.split ? chromosome_pattern(o->frequencies.split) : NULL;
    struct reference_files files = {.weights = weights ? weights : o->weights.whole,
                                    .frequencies =
                                        o->scores.split ? frequencies : o->frequencies.whole,
                                    .all_snps = o->all_snps};
    add_patterns(&files.scores, o->scores);
    int result = reference_read(reference, &files, o->threads);
    if (result == 0 && o->overlap) result = overlap_read(overlap, reference, &files, o->threads);
    strings_free(&files.scores);
    free(weights);
    free(frequencies);
    return result;
}

static void cut_suffix(char *name, const char *suffix)
{
    char *dot = strrchr(name, '.');
    if (dot && dot > name && !strcmp(dot, suffix)) *dot = 0;
}

/* A trait is called after its file. */
static int name_traits(struct study *study, const struct strings *paths, struct names *names)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i], *slash = strrchr(path, '/');
        char *name = xstrdup(slash ? slash + 1 : path);
        cut_suffix(name, ".gz");
        cut_suffix(name, ".sumstats");
        size_t number = (size_t)names_add(names, name);
        free(name);
        study->traits[i] = (struct trait){.path = path, .name = names->list.items[number]};
        if (number < i)
            return fail("%s and %s give their traits the same name", paths->items[number], path);
    }
    return 0;
}

struct fitting {
    struct study *study;
    const struct regression_options *options;
    size_t taken, done;
    struct trait *in_hand[MOST_BLAS_CALLERS];
};

static int take_trait(void *context, int worker)
{
    struct fitting *fitting = context;
    if (fitting->taken == fitting->study->count) return 0;
    fitting->in_hand[worker] = &fitting->study->traits[fitting->taken++];
    return 1;
}

static int fit_trait(void *context, int worker)
{
    const struct fitting *fitting = context;
    const struct reference *reference = fitting->study->reference;
    struct trait *trait = fitting->in_hand[worker];
    struct sumstats sumstats;
    int result = sumstats_read(&sumstats, trait->path, &reference->snps);
    if (result == 0) result = regress(&trait->fit, reference, &sumstats, fitting->options);
    free(sumstats.rows);
    return result;
}

static int review_trait(void *context, int worker)
{
    struct fitting *fitting = context;
    const struct study *study = fitting->study;
    const struct trait *trait = fitting->in_hand[worker];
    if (study->overlap && fit_row_sum(&trait->fit, 0, study->reference->sizes) <= 0)
        report_warning("%s has no positive heritability, and so no tau*", trait->path);
    if ((double)trait->fit.snps < FEW_SNPS * (double)study->reference->snps.list.count)
        report_warning("%s has only %zu of the %zu SNPs with LD scores", trait->path,
                       trait->fit.snps, study->reference->snps.list.count);
    report_progress("traits", (double)++fitting->done / (double)study->count);
    return 0;
}

static int write_trait_files(const struct study *study, const struct trait *trait,
                             const struct options *o)
{
    const struct {
        bool wanted;
        const char *suffix;
        trait_table *write;
    } files[] = {{o->overlap, ".results", write_results},
                 {o->covariance, ".cov", write_covariance},
                 {o->deleted, ".delete", write_deleted_totals},
                 {o->deleted, ".part_delete", write_deleted_coefficients}};
    char *prefix = study->count > 1 ? xformat("%s.%s", o->out, trait->name) : xstrdup(o->out);
    int result = 0;
    for (size_t i = 0; result == 0 && i < COUNT_OF(files); i++) {
        if (!files[i].wanted) continue;
        struct output *out = open_suffixed(prefix, files[i].suffix);
        if (out) files[i].write(out, study, &trait->fit);
        result = output_close(out, 0);
    }
    free(prefix);
    return result;
}

static int write_table(struct output *out, study_table *write, const struct study *study)
{
    if (out) write(out, study);
    return output_close(out, 0);
}

/* PREFIX.h2 comes last, so that it stands for a finished run. */
static int write_files(const struct study *study, const struct options *o)
{
    for (size_t i = 0; i < study->count; i++)
        if (write_trait_files(study, &study->traits[i], o) < 0) return -1;
    if (o->overlap && study->count > 1 &&
        write_table(open_suffixed(o->out, ".meta"), write_meta_analysis, study) < 0)
        return -1;
    if (write_table(open_suffixed(o->out, ".tau"), write_coefficients, study) < 0) return -1;
    return write_table(open_suffixed(o->out, ".h2"), write_heritabilities, study);
}

static int run(const struct options *o)
{
    static const struct pipeline steps = {take_trait, fit_trait, review_trait};
    struct reference reference = {0};
    struct overlap overlap = {0};
    struct names names = {0};
    struct study study = {.reference = &reference,
                          .overlap = o->overlap ? &overlap : NULL,
                          .traits = NEW(struct trait, o->traits.count),
                          .count = o->traits.count,
                          .liability =
                              liability_factor(o->sample_prevalence, o->population_prevalence),
                          .coefficients = o->coefficients,
                          .all_enrichments = o->all_enrichments};
    struct fitting fitting = {.study = &study, .options = &o->regression};
    int result = name_traits(&study, &o->traits, &names);
    if (result == 0) result = read_model(&reference, &overlap, o);
    if (result == 0) result = parallel_pipeline(o->threads, &steps, &fitting);
    if (result == 0 && o->out) result = write_files(&study, o);
    if (result == 0)
        result = write_table(output_open(NULL, OUTPUT_TEXT), write_heritabilities, &study);
    for (size_t i = 0; i < study.count; i++) free(study.traits[i].fit.rows);
    free(study.traits);
    names_free(&names);
    overlap_free(&overlap);
    reference_free(&reference);
    return result;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    int result = run(&options);
    strings_free(&options.traits);
    return cli_status(result);
}
