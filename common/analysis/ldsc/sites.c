#include "analysis/ldsc/sites.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ldsc/files.h"
#include "analysis/ldsc/row_files.h"

char allele_code(const char *text)
{
    if (!*text || !strcmp(text, "NA")) return ALLELE_UNKNOWN;
    char letter = (char)toupper((unsigned char)*text);
    if (text[1]) return ALLELE_OTHER;
    if (strchr("ACGT", letter)) return letter;
    return strchr("ID*-", letter) ? ALLELE_OTHER : ALLELE_UNKNOWN;
}

/* `frequencies` may be NULL. Frequencies are rounded, so that 1 - 0.95 and 0.05 are the same. */
static int read_maf(const struct panel *panel, struct row_file *frequencies, double *maf)
{
    double frequency = NAN;
    if (frequencies) {
        if (row_file_follow(frequencies, panel->snp.id, panel->name) < 0 ||
            row_file_frequency(frequencies, &frequency) < 0)
            return -1;
    } else if (panel->people) {
        struct call_counts counts = panel_count(panel);
        frequency = (double)counts.a1 / (double)MAX(counts.a1 + counts.a2, 1);
    }
    *maf = round(MIN(frequency, 1 - frequency) * 1e10) / 1e10;
    return 0;
}

static int add_sites(struct sites *sites, struct panel *panel, struct row_file *frequencies)
{
    int got;
    while ((got = panel_next(panel)) > 0) {
        const struct panel_snp *snp = &panel->snp;
        struct annot_site site = {.position = snp->position,
                                  .cm = snp->cm,
                                  .chromosome = names_add(&sites->chromosomes, snp->chromosome),
                                  .a1 = allele_code(snp->a1),
                                  .a2 = allele_code(snp->a2)};
        if (read_maf(panel, frequencies, &site.maf) < 0) return -1;
        PUSH(sites->items, sites->count, sites->capacity, site);
        strings_add(&sites->ids, snp->id);
    }
    return got == 0 && frequencies ? row_file_finish(frequencies, panel->name) : got;
}

static const char *pattern_of(const struct panel_files *files)
{
    return files->bfile ? files->bfile : files->vcf ? files->vcf : files->bim;
}

static int read_part(struct sites *sites, const struct site_files *files, const char *part)
{
    char *name = name_for_chromosome(pattern_of(&files->panel), part);
    struct panel_files named = {.bfile = files->panel.bfile ? name : NULL,
                                .vcf = files->panel.vcf ? name : NULL,
                                .bim = files->panel.bim ? name : NULL,
                                .keep = files->panel.keep};
    struct panel panel;
    struct row_file frequencies = {0};
    int result = panel_open(&panel, &named);
    if (result == 0 && files->frequencies) {
        char *path = name_for_chromosome(files->frequencies, part);
        result = frq_open(&frequencies, path);
        free(path);
    }
    if (result == 0) result = add_sites(sites, &panel, files->frequencies ? &frequencies : NULL);
    row_file_close(&frequencies);
    panel_close(&panel);
    free(name);
    return result;
}

int sites_read(struct sites *sites, const struct site_files *files)
{
    *sites = (struct sites){0};
    if (find_chromosomes(pattern_of(&files->panel), files->panel.bfile ? ".bim" : "",
                         &sites->parts) < 0)
        return -1;
    sites->part_starts = NEW(size_t, sites->parts.count + 1);
    for (size_t i = 0; i < sites->parts.count; i++) {
        if (read_part(sites, files, sites->parts.items[i]) < 0) return -1;
        sites->part_starts[i + 1] = sites->count;
    }
    return 0;
}

void sites_free(struct sites *sites)
{
    free(sites->items);
    free(sites->part_starts);
    strings_free(&sites->ids);
    strings_free(&sites->parts);
    names_free(&sites->chromosomes);
    *sites = (struct sites){0};
}
