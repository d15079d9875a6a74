#include "analysis/ldsc/reference.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/ldsc/files.h"
#include "analysis/ldsc/row_files.h"
#include "analysis/ldsc/score_files.h"
#include "base/number.h"

struct column {
    const struct score_set *set;
    size_t index;
};

static int check_same_snps(const struct score_set *sets, const struct strings *prefixes, size_t i)
{
    const struct strings *first = &sets[0].snps.list, *other = &sets[i].snps.list;
    size_t same = 0, shorter = MIN(first->count, other->count);
    while (same < shorter && !strcmp(first->items[same], other->items[same])) same++;
    if (same == first->count && same == other->count) return 0;
    return fail("the scores of %s and %s must list the same SNPs, but differ at %s: compute both "
                "with the same --print-snps",
                prefixes->items[0], prefixes->items[i],
                same < first->count ? first->items[same] : other->items[same]);
}

static bool varies(struct column column)
{
    const float *const *rows = column.set->rows;
    for (size_t i = 1; i < column.set->snps.list.count; i++)
        if (rows[i][column.index] != rows[0][column.index]) return true;
    return false;
}

/* Add the columns of prefix `i` to the reference and to `columns`. */
static void add_columns(struct reference *reference, const struct score_set *set, size_t i,
                        struct column *columns)
{
    reference->prefix_columns[i] = set->names.count;
    for (size_t c = 0; c < set->names.count; c++, reference->columns_read++) {
        char *name = xformat("%s_%zu", set->names.items[c], i);
        if (varies((struct column){set, c})) {
            strings_add(&reference->names, name);
            columns[reference->columns] = (struct column){set, c};
            reference->origins[reference->columns++] = reference->columns_read;
        } else {
            report_warning("left out %s, whose LD score is the same for every SNP", name);
        }
        free(name);
    }
}

static int join(struct reference *reference, const struct column *columns,
                const struct score_set *weights)
{
    if (!reference->columns) return fail("no LD score varies among the SNPs");
    const struct strings *snps = &columns[0].set->snps.list;
    size_t most = MIN(snps->count, weights->snps.list.count), count = 0;
    reference->scores = NEW(float, most * reference->columns);
    reference->totals = NEW(double, most);
    reference->weight_scores = NEW(float, most);
    reference->snp_chromosomes = NEW(size_t, most);
    for (size_t i = 0; i < snps->count; i++) {
        int weighted = names_find(&weights->snps, snps->items[i]);
        if (weighted < 0) continue;
        float *row = reference->scores + count * reference->columns;
        for (size_t c = 0; c < reference->columns; c++) {
            row[c] = columns[c].set->rows[i][columns[c].index];
            reference->totals[count] += row[c];
        }
        reference->snp_chromosomes[count] = columns[0].set->snp_files[i];
        reference->weight_scores[count++] = weights->rows[weighted][0];
        names_add(&reference->snps, snps->items[i]);
    }
    report_note("%zu SNPs have LD scores (%zu each), and %zu of them have weights", snps->count,
                reference->columns, count);
    return count ? 0 : fail("the LD scores and the weights have no SNP ID in common");
}

/* h2 counts the SNPs of the scored chromosomes, so the files of a failed job would shrink it.
 * Without its weights, a chromosome is only left out of the regression. */
static int check_chromosomes(const struct strings *weighted, const struct strings *scored)
{
    struct names known = {0};
    const char *lacking = NULL;
    for (size_t i = 0; i < scored->count; i++) contigs_add(&known, scored->items[i]);
    for (size_t i = 0; !lacking && i < weighted->count; i++)
        if (contigs_find(&known, weighted->items[i]) < 0) lacking = weighted->items[i];
    names_free(&known);
    if (lacking)
        return fail("chromosome %s has weights but no LD scores, so h2 would leave it out: compute "
                    "them, or give weights for the scored chromosomes alone",
                    lacking);
    if (weighted->count < scored->count)
        report_warning("%zu chromosomes have weights, but %zu have LD scores", weighted->count,
                       scored->count);
    return 0;
}

static int read_weights(struct score_set *weights, const char *pattern,
                        const struct strings *scored, int threads)
{
    struct strings chromosomes = {0};
    int result = find_chromosomes(pattern, ".l2.ldscore", &chromosomes);
    if (result == 0 && *chromosomes.items[0] && *scored->items[0])
        result = check_chromosomes(&chromosomes, scored);
    if (result == 0) result = score_set_read(weights, pattern, &chromosomes, threads);
    if (result == 0 && weights->names.count != 1)
        result =
            fail("the weights in %s must be one LD score, not %zu", pattern, weights->names.count);
    strings_free(&chromosomes);
    return result;
}

/* Those of the prefix that has the most, so that a file which another lacks is missed. */
static int find_scored_chromosomes(struct strings *chromosomes, const struct strings *patterns)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < patterns->count; i++) {
        struct strings found = {0};
        result = find_chromosomes(patterns->items[i], ".l2.ldscore", &found);
        bool more = found.count > chromosomes->count;
        strings_free(more ? chromosomes : &found);
        if (more) *chromosomes = found;
    }
    if (result == 0 && *chromosomes->items[0])
        report_note("found LD scores for %zu chromosomes", chromosomes->count);
    return result;
}

static int assemble(struct reference *reference, const struct reference_files *files,
                    const struct score_set *sets, const struct score_set *weights)
{
    size_t most = 0;
    for (size_t i = 0; i < files->scores.count; i++) most += sets[i].names.count;
    if (most > MOST_ANNOTATIONS) return fail("more than %d LD scores", MOST_ANNOTATIONS);
    struct column *columns = NEW(struct column, most);
    reference->origins = NEW(size_t, most);
    reference->sizes = NEW(double, most);
    reference->prefix_columns = NEW(size_t, files->scores.count);
    int result = 0;
    for (size_t i = 0; result == 0 && i < files->scores.count; i++) {
        result = check_same_snps(sets, &files->scores, i);
        if (result == 0) add_columns(reference, &sets[i], i, columns);
    }
    if (result == 0) result = join(reference, columns, weights);
    free(columns);
    return result;
}

int reference_read(struct reference *reference, const struct reference_files *files, int threads)
{
    *reference = (struct reference){0};
    struct score_set *sets = NEW(struct score_set, files->scores.count), weights = {0};
    int result = find_scored_chromosomes(&reference->chromosomes, &files->scores);
    if (result == 0)
        result = read_weights(&weights, files->weights, &reference->chromosomes, threads);
    for (size_t i = 0; result == 0 && i < files->scores.count; i++)
        result = score_set_read(&sets[i], files->scores.items[i], &reference->chromosomes, threads);
    if (result == 0) result = assemble(reference, files, sets, &weights);
    for (size_t i = 0; i < files->scores.count; i++) score_set_free(&sets[i]);
    score_set_free(&weights);
    free(sets);
    return result;
}

static int parse_sizes(const char *list, size_t count, double *sizes)
{
    char *copy = xstrdup(list), *rest = copy;
    size_t given = 0;
    while (rest && given < count && parse_real(strsep(&rest, ","), &sizes[given])) given++;
    bool sound = !rest && given == count;
    free(copy);
    return sound ? 0 : fail("--M takes a number for each of the %zu LD scores, with commas", count);
}

int reference_read_sizes(struct reference *reference, const struct reference_files *files)
{
    double *sizes = NEW(double, reference->columns_read), *next = sizes;
    int result = files->sizes ? parse_sizes(files->sizes, reference->columns_read, sizes) : 0;
    for (size_t i = 0; !files->sizes && result == 0 && i < files->scores.count; i++) {
        result =
            add_sizes(files->scores.items[i], &reference->counted,
                      files->all_snps ? ".l2.M" : ".l2.M_5_50", reference->prefix_columns[i], next);
        next += reference->prefix_columns[i];
    }
    for (size_t c = 0; c < reference->columns; c++)
        reference->sizes[c] = sizes[reference->origins[c]];
    free(sizes);
    return result;
}

void reference_free(struct reference *reference)
{
    strings_free(&reference->counted);
    free(reference->prefix_columns);
    free(reference->snp_chromosomes);
    strings_free(&reference->chromosomes);
    names_free(&reference->snps);
    strings_free(&reference->names);
    free(reference->origins);
    free(reference->sizes);
    free(reference->scores);
    free(reference->totals);
    free(reference->weight_scores);
    *reference = (struct reference){0};
}
