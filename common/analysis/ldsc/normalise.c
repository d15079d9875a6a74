#include "analysis/ldsc/normalise.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/ldsc/row_files.h"
#include "analysis/ldsc/statistics.h"
#include "base/order.h"
#include "base/parallel.h"

struct ranked {
    double value;
    size_t site;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return COMPARE(a->value, b->value);
}

static size_t end_of_tie(const struct ranked *sorted, size_t start, size_t count)
{
    size_t end = start;
    while (end < count && sorted[end].value == sorted[start].value) end++;
    return end;
}

int bin_by_frequency(struct sites *sites)
{
    struct ranked *common = NEW(struct ranked, sites->count);
    size_t count = 0;
    for (size_t i = 0; i < sites->count; i++)
        if (sites->items[i].maf >= COMMON_MAF)
            common[count++] = (struct ranked){sites->items[i].maf, i};
    qsort(common, count, sizeof *common, compare_ranked);
    for (size_t start = 0, end; start < count; start = end) {
        end = end_of_tie(common, start, count);
        size_t bin = 1 + (start + end - 1) * MAF_BINS / (2 * count); /* that of the middle one */
        for (size_t i = start; i < end; i++) sites->items[common[i].site].bin = (uint8_t)bin;
    }
    free(common);
    return count ? 0 : fail("no SNP of the panel has a MAF of %g or more", COMMON_MAF);
}

struct ranking {
    const struct sites *sites;
    const double *values;
    double *scores;
};

static void rank_bin(void *context, int worker, size_t index)
{
    (void)worker;
    const struct ranking *ranking = context;
    struct ranked *members = NULL;
    size_t count = 0, capacity = 0;
    for (size_t i = 0; i < ranking->sites->count; i++)
        if (ranking->sites->items[i].bin == index + 1 && !isnan(ranking->values[i]))
            PUSH(members, count, capacity, (struct ranked){ranking->values[i], i});
    if (count) qsort(members, count, sizeof *members, compare_ranked);
    for (size_t start = 0, end; start < count; start = end) {
        end = end_of_tie(members, start, count);
        double rank = (double)(start + 1 + end) / 2;
        double score = round(normal_quantile(rank / (double)(count + 1)) * ANNOTATION_SCALE);
        for (size_t i = start; i < end; i++)
            ranking->scores[members[i].site] = score / ANNOTATION_SCALE;
    }
    free(members);
}

/* ldsc divides by the sum over SNPs, and without ties that is exactly 0. One unit in the last place
 * of the largest value prevents it. */
static int avoid_zero_sum(double *scores, size_t count)
{
    size_t largest = 0;
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += llround(scores[i] * ANNOTATION_SCALE);
        if (scores[i] > scores[largest]) largest = i;
    }
    if (scores[largest] == 0) return -1;
    if (sum == 0)
        scores[largest] = (round(scores[largest] * ANNOTATION_SCALE) + 1) / ANNOTATION_SCALE;
    return 0;
}

static void report_coverage(const struct site_column *column, const struct sites *sites)
{
    const struct strings *names = &sites->chromosomes.list;
    bool *covered = NEW(bool, names->count);
    size_t common = 0, valued = 0, bare = 0, example = 0;
    for (size_t i = 0; i < sites->count; i++) {
        bool has_value = !isnan(column->values[i]);
        covered[sites->items[i].chromosome] |= has_value;
        common += sites->items[i].bin > 0;
        valued += sites->items[i].bin > 0 && has_value;
    }
    for (size_t i = 0; i < names->count; i++)
        if (!covered[i] && !bare++) example = i;
    report_note("%s: %zu of %zu common SNPs have a value; the rest get 0", column->name, valued,
                common);
    if (bare)
        report_warning("%s has no value on %zu of the panel's chromosomes, such as %s",
                       column->name, bare, names->items[example]);
    free(covered);
}

int normalise_column(struct site_column *column, const struct sites *sites, int threads)
{
    report_coverage(column, sites);
    struct ranking ranking = {sites, column->values, NEW(double, sites->count)};
    parallel_for(threads, MAF_BINS, rank_bin, &ranking);
    free(column->values);
    column->values = ranking.scores;
    if (avoid_zero_sum(column->values, sites->count) == 0) return 0;
    return fail("%s: no MAF bin has two SNPs with different values", column->source);
}
