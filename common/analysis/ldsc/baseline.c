#include "analysis/ldsc/baseline.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ldsc/files.h"
#include "analysis/ldsc/row_files.h"

/* `begin` sees each file's header, and `visit` each of its rows. */
struct visitor {
    int (*begin)(void *context, const struct row_file *file);
    int (*visit)(void *context, const struct row_file *file, size_t site);
};

static int open_part(struct row_file *file, const char *pattern, const char *part)
{
    char *path = name_for_chromosome(pattern, part);
    int result = annot_open(file, path);
    free(path);
    return result;
}

static int visit_rows(const struct sites *sites, const char *pattern, const struct visitor *visitor,
                      void *context)
{
    size_t parts = strchr(pattern, '@') ? sites->parts.count : 1;
    int result = 0;
    for (size_t part = 0; result == 0 && part < parts; part++) {
        struct row_file file;
        result = open_part(&file, pattern, sites->parts.items[part]);
        if (result == 0) result = visitor->begin(context, &file);
        size_t end = part + 1 < parts ? sites->part_starts[part + 1] : sites->count;
        for (size_t i = sites->part_starts[part]; result == 0 && i < end; i++) {
            result = row_file_follow(&file, sites->ids.items[i], "the panel");
            if (result == 0) result = visitor->visit(context, &file, i);
        }
        if (result == 0) result = row_file_finish(&file, "the panel");
        row_file_close(&file);
    }
    return result;
}

struct binning {
    struct sites *sites;
    int fields[MAF_BINS];
};

static bool find_bins(const struct row_file *file, int *fields)
{
    for (int bin = 0; bin < MAF_BINS; bin++) {
        char name[32];
        snprintf(name, sizeof name, "MAFbin%d", bin + 1);
        if ((fields[bin] = table_find(&file->table, name)) < 0) return false;
    }
    return true;
}

int baseline_has_bins(const struct sites *sites, const char *pattern)
{
    struct row_file file;
    int fields[MAF_BINS];
    int result =
        open_part(&file, pattern, sites->parts.items[0]) < 0 ? -1 : find_bins(&file, fields);
    row_file_close(&file);
    return result;
}

static int begin_bins(void *context, const struct row_file *file)
{
    struct binning *binning = context;
    if (find_bins(file, binning->fields)) return 0;
    return table_fail(&file->table, "the columns MAFbin1 to MAFbin%d are not all here", MAF_BINS);
}

static int read_bin(void *context, const struct row_file *file, size_t index)
{
    const struct binning *binning = context;
    struct annot_site *site = &binning->sites->items[index];
    for (int bin = 0; bin < MAF_BINS; bin++) {
        double member;
        if (table_real(&file->table, (size_t)binning->fields[bin], "MAFbin", &member) < 0)
            return -1;
        if (member == 0) continue;
        if (member != 1 || site->bin)
            return table_fail(&file->table, "the MAFbin columns must be 0, but for a single 1");
        site->bin = (uint8_t)(bin + 1);
    }
    return 0;
}

int baseline_read_bins(struct sites *sites, const char *pattern)
{
    static const struct visitor visitor = {begin_bins, read_bin};
    struct binning binning = {.sites = sites};
    return visit_rows(sites, pattern, &visitor, &binning);
}

/* Variables are the baseline's columns and then ours. Sums are of their differences from the first
 * SNP's values, so that a constant has a variance of exactly 0. */
struct moments {
    const struct sites *sites;
    const struct site_column *columns;
    size_t count;
    struct strings names;
    double snps;
    double *row, *origins, *sums, *squares, *products;
};

static int begin_moments(void *context, const struct row_file *file)
{
    struct moments *moments = context;
    if (moments->row) {
        if (strings_equal(&moments->names, &file->names)) return 0;
        return table_fail(&file->table, "the columns differ from the first chromosome's");
    }
    moments->names = strings_copy(&file->names);
    size_t width = file->names.count + moments->count;
    moments->row = NEW(double, width *(4 + moments->count));
    moments->origins = moments->row + width;
    moments->sums = moments->origins + width;
    moments->squares = moments->sums + width;
    moments->products = moments->squares + width;
    return 0;
}

static int add_moments(void *context, const struct row_file *file, size_t site)
{
    struct moments *moments = context;
    size_t theirs = moments->names.count, width = theirs + moments->count;
    double *row = moments->row;
    if (!moments->sites->items[site].bin) return 0;
    if (row_file_values(file, row) < 0) return -1;
    for (size_t c = 0; c < moments->count; c++) row[theirs + c] = moments->columns[c].values[site];
    if (moments->snps++ == 0) memcpy(moments->origins, row, width * sizeof(double));
    for (size_t i = 0; i < width; i++) {
        row[i] -= moments->origins[i];
        moments->sums[i] += row[i];
        moments->squares[i] += row[i] * row[i];
    }
    for (size_t c = 0; c < moments->count; c++)
        for (size_t i = 0; i < theirs; i++)
            moments->products[c * theirs + i] += row[theirs + c] * row[i];
    return 0;
}

static double correlation(const struct moments *moments, size_t ours, size_t theirs)
{
    size_t own = moments->names.count + ours;
    const double *sums = moments->sums, *squares = moments->squares, n = moments->snps;
    double product = moments->products[ours * moments->names.count + theirs];
    return (product - sums[own] * sums[theirs] / n) /
           sqrt((squares[own] - sums[own] * sums[own] / n) *
                (squares[theirs] - sums[theirs] * sums[theirs] / n));
}

static void report_column(struct output *out, const struct moments *moments, size_t column)
{
    const char *name = moments->columns[column].name, *closest = NULL;
    double strongest = 0;
    for (size_t i = 0; i < moments->names.count; i++) {
        double r = correlation(moments, column, i);
        if (fabs(r) > fabs(strongest)) {
            strongest = r;
            closest = moments->names.items[i];
        }
        if (!out) continue;
        output_text(out, name);
        output_text(out, moments->names.items[i]);
        output_real(out, r);
        output_end_row(out);
    }
    if (closest) report_note("%s correlates most with %s: r = %.3f", name, closest, strongest);
}

int baseline_correlate(struct output *out, const struct sites *sites, const char *pattern,
                       const struct site_column *columns, size_t count)
{
    static const struct visitor visitor = {begin_moments, add_moments};
    struct moments moments = {.sites = sites, .columns = columns, .count = count};
    int result = visit_rows(sites, pattern, &visitor, &moments);
    if (result == 0 && out) output_printf(out, "annotation\tbaseline\tr\n");
    for (size_t c = 0; result == 0 && c < count; c++) report_column(out, &moments, c);
    strings_free(&moments.names);
    free(moments.row);
    return result;
}
