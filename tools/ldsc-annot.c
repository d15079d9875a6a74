/* ldsc-annot: MAF-adjusted annotations for S-LDSC, from ages or any other per-site column. */
#include <stdlib.h>
#include <string.h>

#include "analysis/ldsc/annot_writer.h"
#include "analysis/ldsc/baseline.h"
#include "analysis/ldsc/normalise.h"
#include "base/cli.h"
#include "base/staged_file.h"

enum bin_source { BINS_AUTO, BINS_PANEL, BINS_BASELINE };

struct options {
    struct site_files files;
    struct strings columns;
    struct value_filters filters;
    struct annot_layout layout;
    const char *baseline, *correlations, *output;
    int bins;
    struct cli_args args;
};

static bool is_split(const char *name)
{
    return name && strchr(name, '@');
}

static void check_options(const struct options *o)
{
    const struct panel_files *panel = &o->files.panel;
    if (!!panel->bim + !!panel->bfile + !!panel->vcf != 1)
        cli_misuse("give the panel with one of --bim, --bfile and --vcf");
    bool split = is_split(panel->bim) || is_split(panel->bfile) || is_split(panel->vcf);
    if (o->files.frequencies && split != is_split(o->files.frequencies))
        cli_misuse("the panel and --frq must both have an @ for the chromosome, or neither");
    if (!split && (is_split(o->output) || is_split(o->baseline)))
        cli_misuse("@ stands for the chromosome only if the panel's name has one too");
    if (!o->baseline && (o->correlations || o->bins == BINS_BASELINE))
        cli_misuse("--correlations and --bins baseline need --baseline");
    if (panel->keep && (panel->bim || o->files.frequencies))
        cli_misuse("--keep needs frequencies from genotypes: --bfile or --vcf, without --frq");
}

static struct options parse_options(int argc, char **argv)
{
    struct options o = {0};
    struct panel_files *panel = &o.files.panel;
    const struct cli_option options[] = {
        CLI_TEXT(0, "bim", "FILE", &panel->bim, "the panel's SNPs; @ stands for each chromosome"),
        CLI_TEXT(0, "frq", "FILE", &o.files.frequencies, "their frequencies"),
        CLI_TEXT(0, "bfile", "PREFIX", &panel->bfile, "or take both from PLINK files"),
        CLI_TEXT(0, "vcf", "FILE", &panel->vcf, "or from VCF or BCF"),
        CLI_TEXT(0, "keep", "FILE", &panel->keep, "count alleles in these people only"),
        CLI_LIST('c', "column", "COLUMN[=NAME]", &o.columns, "may repeat (default age)"),
        CLI_FLAG(0, "no-singletons", &o.filters.no_singletons, "leave out sites with a count of 1"),
        CLI_FLAG(0, "confident-ancestral", &o.filters.confident_ancestral,
                 "leave out sites whose polarity is not high"),
        CLI_TEXT(0, "baseline", "FILE", &o.baseline, "a baseline model's annotations"),
        CLI_CHOICE(0, "bins", "auto|panel|baseline", &o.bins,
                   "MAF bins (default: the baseline's if it has them)"),
        CLI_OUTPUT_FILE(0, "correlations", "FILE", &o.correlations,
                        "write those with the baseline here"),
        CLI_FLAG(0, "base", &o.layout.base, "add a column of ones"),
        CLI_FLAG(0, "maf-bins", &o.layout.bins, "add the columns MAFbin1 to MAFbin10"),
        CLI_FLAG(0, "thin-annot", &o.layout.thin, "leave out CHR, BP, SNP and CM"),
        CLI_TEXT('o', "output", "FILE", &o.output, "write here; .gz and .zst compress"),
        CLI_END};
    const struct cli_tool tool = {"ldsc-annot", "[TABLE...]",
                                  "Turn ages, or other values, into MAF-adjusted annotations.",
                                  CLI_ANY_NUMBER, options};
    o.args = cli_parse(&tool, argc, argv);
    check_options(&o);
    if (!o.columns.count) strings_add(&o.columns, "age");
    return o;
}

/* The columns point into `specifications`. ldsc splits headers at any blank. */
static struct site_column *parse_columns(struct strings *specifications)
{
    struct site_column *columns = NEW(struct site_column, specifications->count);
    for (size_t c = 0; c < specifications->count; c++) {
        char *name = specifications->items[c];
        columns[c].source = strsep(&name, "=");
        columns[c].name = name ? name : columns[c].source;
        if (!*columns[c].name || strpbrk(columns[c].name, " \t\r\n,;\"#"))
            cli_misuse("\"%s\" cannot name an annotation: use --column COLUMN=NAME, with letters, "
                       "digits and underscores",
                       columns[c].name);
        for (size_t k = 0; k < c; k++)
            if (!strcmp(columns[k].name, columns[c].name))
                cli_misuse("two annotations are called %s", columns[c].name);
    }
    return columns;
}

static int assign_bins(struct sites *sites, const struct options *o)
{
    int from_baseline = o->bins == BINS_BASELINE;
    if (o->bins == BINS_AUTO && o->baseline) from_baseline = baseline_has_bins(sites, o->baseline);
    if (from_baseline < 0) return -1;
    if (!from_baseline && o->files.panel.bim && !o->files.frequencies)
        return fail("a .bim has no frequencies: add --frq, or a --baseline with MAFbin columns");
    report_note("the MAF bins are %s", from_baseline ? "the baseline's" : "the panel's deciles");
    return from_baseline ? baseline_read_bins(sites, o->baseline) : bin_by_frequency(sites);
}

static int write_outputs(const struct sites *sites, const struct options *o)
{
    struct output *correlations = NULL;
    if (o->correlations && !(correlations = output_open(o->correlations, OUTPUT_TEXT))) return -1;
    int result = 0;
    if (o->baseline)
        result = baseline_correlate(correlations, sites, o->baseline, o->layout.columns,
                                    o->layout.count);
    if (result == 0) result = write_annotations(o->output, sites, &o->layout);
    return correlations ? output_close(correlations, result) : result;
}

int main(int argc, char **argv)
{
    struct options o = parse_options(argc, argv);
    struct site_column *columns = parse_columns(&o.columns);
    size_t count = o.layout.count = o.columns.count;
    o.layout.columns = columns;
    struct sites sites;
    int result = sites_read(&sites, &o.files);
    if (result == 0) result = declare_annotations(o.output, &sites, o.args.operands, o.args.count);
    if (result == 0) result = assign_bins(&sites, &o);
    if (result == 0)
        result = site_values_read(columns, count, &sites, o.args.operands, o.args.count, o.filters);
    for (size_t c = 0; result == 0 && c < count; c++)
        result = normalise_column(&columns[c], &sites, o.args.threads);
    staged_group_begin();
    result = staged_group_finish(result == 0 ? write_outputs(&sites, &o) : -1);
    for (size_t c = 0; c < count; c++) free(columns[c].values);
    free(columns);
    sites_free(&sites);
    strings_free(&o.columns);
    return cli_status(result);
}
