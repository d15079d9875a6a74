#include "analysis/ldsc/annot_writer.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/ldsc/files.h"
#include "analysis/ldsc/normalise.h"
#include "base/number.h"
#include "base/overwrite.h"

enum { CM_DECIMALS = 8 };

/* `bins` says which have members: ldsc cannot take a column of zeros. */
static void write_header(struct output *out, const struct annot_layout *layout, const bool *bins)
{
    static const char *const snp_columns[] = {"CHR", "BP", "SNP", "CM"};
    for (size_t i = 0; !layout->thin && i < COUNT_OF(snp_columns); i++)
        output_text(out, snp_columns[i]);
    if (layout->base) output_text(out, "base");
    for (int bin = 1; bin <= MAF_BINS; bin++) {
        char *name = xformat("MAFbin%d", bin);
        if (bins[bin]) output_text(out, name);
        free(name);
    }
    for (size_t c = 0; c < layout->count; c++) output_text(out, layout->columns[c].name);
    output_end_row(out);
}

static void write_decimal(struct output *out, double value, int decimals)
{
    char cell[FIXED_WIDTH], *end = format_fixed(cell, value, decimals);
    while (end[-1] == '0') end--;
    end[end[-1] == '.' ? -1 : 0] = 0;
    output_text(out, cell);
}

static void write_row(struct output *out, const struct sites *sites, size_t index,
                      const struct annot_layout *layout, const bool *bins)
{
    const struct annot_site *site = &sites->items[index];
    if (!layout->thin) {
        output_text(out, sites->chromosomes.list.items[site->chromosome]);
        output_integer(out, site->position);
        output_text(out, sites->ids.items[index]);
        write_decimal(out, site->cm, CM_DECIMALS);
    }
    if (layout->base) output_text(out, "1");
    for (int bin = 1; bin <= MAF_BINS; bin++)
        if (bins[bin]) output_text(out, site->bin == bin ? "1" : "0");
    for (size_t c = 0; c < layout->count; c++)
        write_decimal(out, layout->columns[c].values[index], ANNOTATION_DECIMALS);
    output_end_row(out);
}

static void choose_bins(bool *bins, const struct sites *sites, const struct annot_layout *layout)
{
    if (!layout->bins) return;
    for (size_t i = 0; i < sites->count; i++) bins[sites->items[i].bin] = true;
    if (layout->base && !bins[0])
        report_warning("every SNP is common, so the MAF bins add up to the base: a regression can "
                       "take only one or the other");
    for (int bin = 1; bin <= MAF_BINS; bin++)
        if (!bins[bin]) report_note("left out MAFbin%d, which has no SNP", bin);
}

static size_t file_count(const char *pattern, const struct sites *sites)
{
    return pattern && strchr(pattern, '@') ? sites->parts.count : 1;
}

int declare_annotations(const char *pattern, const struct sites *sites, const char *const *tables,
                        size_t count)
{
    int result = 0;
    for (size_t part = 0; pattern && result == 0 && part < file_count(pattern, sites); part++) {
        char *path = name_for_chromosome(pattern, sites->parts.items[part]);
        result = declare_output(path) < 0 ? -1 : expect_unlike_tables(path, tables, count, "CM");
        free(path);
    }
    return result;
}

int write_annotations(const char *pattern, const struct sites *sites,
                      const struct annot_layout *layout)
{
    bool bins[MAF_BINS + 1] = {0};
    choose_bins(bins, sites, layout);
    size_t parts = file_count(pattern, sites);
    int result = 0;
    for (size_t part = 0; result == 0 && part < parts; part++) {
        char *path = pattern ? name_for_chromosome(pattern, sites->parts.items[part]) : NULL;
        struct output *out = output_open(path, OUTPUT_TEXT);
        free(path);
        if (!out) return -1;
        write_header(out, layout, bins);
        size_t end = part + 1 < parts ? sites->part_starts[part + 1] : sites->count;
        for (size_t i = sites->part_starts[part]; i < end; i++)
            write_row(out, sites, i, layout, bins);
        result = output_close(out, 0);
    }
    return result;
}
