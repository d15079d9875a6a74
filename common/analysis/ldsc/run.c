#include "analysis/ldsc/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ldsc/counted.h"
#include "analysis/ldsc/files.h"
#include "analysis/ldsc/least_squares.h"
#include "analysis/ldsc/results.h"
#include "base/overwrite.h"
#include "base/parallel.h"
#include "base/staged_file.h"

#define FEW_SNPS 0.25 /* a trait's, as a share of those with LD scores */

/* A shell expands ~ only at the start of a word, and so not after a comma. */
static char *with_home(const char *prefix)
{
    const char *home = getenv("HOME");
    return home && !strncmp(prefix, "~/", 2) ? xformat("%s%s", home, prefix + 1) : xstrdup(prefix);
}

static char *pattern_of(const char *prefix, bool split)
{
    if (!prefix) return NULL;
    char *path = with_home(prefix);
    if (!split) return path;
    char *pattern = chromosome_pattern(path);
    free(path);
    return pattern;
}

/* Add the pattern of each comma-separated prefix. */
static void add_patterns(struct strings *patterns, struct prefix_options prefixes)
{
    char *list = xstrdup(prefixes.split ? prefixes.split : prefixes.whole);
    for (char *rest = list, *prefix; (prefix = strsep(&rest, ","));)
        strings_take(patterns, pattern_of(prefix, prefixes.split));
    free(list);
}

/* The first trait is read with the model, since it decides which chromosomes count. */
static int read_model(struct reference *reference, struct overlap *overlap, struct sumstats *first,
                      const struct h2_options *o)
{
    struct reference_files files = {
        .weights =
            pattern_of(o->weights.split ? o->weights.split : o->weights.whole, o->weights.split),
        .frequencies = pattern_of(o->scores.split ? o->frequencies.split : o->frequencies.whole,
                                  o->scores.split),
        .sizes = o->sizes,
        .all_snps = o->all_snps};
    add_patterns(&files.scores, o->scores);
    int result = reference_read(reference, &files, o->threads);
    if (result == 0 && reference->columns > 1 && !isnan(o->regression.two_step))
        result = fail("--two-step works with one LD score, as in ldsc, and there are %zu: leave it "
                      "out, or use --chisq-max",
                      reference->columns);
    if (result == 0) result = sumstats_read(first, o->traits.items[0], &reference->snps);
    if (result == 0) count_chromosomes(reference, first);
    if (result == 0) result = reference_read_sizes(reference, &files);
    if (result == 0 && o->overlap) result = overlap_read(overlap, reference, &files, o->threads);
    strings_free(&files.scores);
    FREE_ALL(files.weights, files.frequencies);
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
        cut_suffix(name, ".zst");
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
    struct sumstats first;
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
    struct sumstats sumstats = fitting->first;
    bool first = trait == fitting->study->traits;
    int result = first ? 0 : sumstats_read(&sumstats, trait->path, &reference->snps);
    if (result == 0) result = check_counted(reference, &sumstats, fitting->first.path);
    if (result == 0) result = regress(&trait->fit, reference, &sumstats, fitting->options);
    if (!first) free(sumstats.rows);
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

/* Files are declared before the work, so that a bad name does not cost a run. */
enum pass { DECLARE, WRITE };

static int trait_files(enum pass pass, const struct study *study, const struct trait *trait,
                       const struct h2_options *o)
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
        if (pass == DECLARE) {
            result = declare_suffixed(prefix, files[i].suffix);
            continue;
        }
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
static int study_files(enum pass pass, const struct study *study, const struct h2_options *o)
{
    const struct {
        bool wanted;
        const char *suffix;
        study_table *write;
    } files[] = {{o->overlap && study->count > 1, ".meta", write_meta_analysis},
                 {true, ".tau", write_coefficients},
                 {true, ".h2", write_heritabilities}};
    int result = 0;
    for (size_t i = 0; result == 0 && i < study->count; i++)
        result = trait_files(pass, study, &study->traits[i], o);
    for (size_t i = 0; result == 0 && i < COUNT_OF(files); i++) {
        if (!files[i].wanted) continue;
        result = pass == DECLARE
                     ? declare_suffixed(o->out, files[i].suffix)
                     : write_table(open_suffixed(o->out, files[i].suffix), files[i].write, study);
    }
    return result;
}

int partition_heritability(const struct h2_options *o)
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
    for (size_t i = 0; result == 0 && i < study.count; i++)
        result = declare_input(study.traits[i].path);
    if (result == 0 && o->out) result = study_files(DECLARE, &study, o);
    if (result == 0) result = read_model(&reference, &overlap, &fitting.first, o);
    if (result == 0) result = parallel_pipeline(o->threads, &steps, &fitting);
    staged_group_begin();
    if (result == 0 && o->out) result = study_files(WRITE, &study, o);
    if (result == 0)
        result = write_table(output_open(NULL, OUTPUT_TEXT), write_heritabilities, &study);
    result = staged_group_finish(result);
    for (size_t i = 0; i < study.count; i++) free(study.traits[i].fit.rows);
    free(study.traits);
    free(fitting.first.rows);
    names_free(&names);
    overlap_free(&overlap);
    reference_free(&reference);
    return result;
}
