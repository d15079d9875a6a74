/* A panel from PLINK 1 files: .bed, .bim and .fam, or a .bim alone. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <htslib/hts_endian.h>

#include "analysis/ldsc/panel.h"
#include "base/overwrite.h"
#include "base/table.h"

enum { BIM_CHROMOSOME, BIM_ID, BIM_CM, BIM_POSITION, BIM_A1, BIM_A2, BIM_FIELDS };
enum { FAM_FIELDS = 5 }; /* some programs leave out the trait */

struct plink {
    struct table bim;
    FILE *bed;
    char *bed_path;
    uint8_t *bytes; /* one SNP's, padded to whole words */
    size_t people, snps;
};

static void close_plink(void *source)
{
    struct plink *plink = source;
    table_close(&plink->bim);
    if (plink->bed) fclose(plink->bed);
    free(plink->bed_path);
    free(plink->bytes);
    free(plink);
}

static int wrong_size(const struct plink *plink, const char *how)
{
    if (ferror(plink->bed)) return fail("cannot read %s: %m", plink->bed_path);
    return fail("%s is too %s for the SNPs of its .bim and the %zu people of its .fam",
                plink->bed_path, how, plink->people);
}

static int read_calls(struct panel *panel, struct plink *plink)
{
    size_t size = (plink->people + 3) / 4;
    if (fread(plink->bytes, 1, size, plink->bed) != size) return wrong_size(plink, "short");
    if (panel->people < plink->people) {
        panel_clear_calls(panel);
        for (size_t i = 0; i < panel->people; i++)
            panel_set_call(panel, i,
                           plink->bytes[panel->kept[i] / 4] >> panel->kept[i] % 4 * 2 & 3);
        return 1;
    }
    for (size_t w = 0; w < panel_words(panel); w++)
        panel->snp.calls[w] = le_to_u64(plink->bytes + w * sizeof(uint64_t));
    size_t last = panel->people / CALLS_PER_WORD, used = panel->people % CALLS_PER_WORD;
    if (used) panel->snp.calls[last] |= UINT64_MAX << 2 * used;
    return 1;
}

static int next_plink(struct panel *panel)
{
    struct plink *plink = panel->source;
    const struct table *bim = &plink->bim;
    int got = table_next(&plink->bim);
    if (got == 0 && !plink->snps) return fail("%s is empty", bim->name);
    if (got == 0 && plink->bed && getc(plink->bed) != EOF) return wrong_size(plink, "long");
    if (got <= 0) return got;
    if (bim->count != BIM_FIELDS)
        return table_fail(bim, "%zu columns, but a .bim has 6: CHR SNP CM BP A1 A2", bim->count);
    struct panel_snp *snp = &panel->snp;
    if (table_real(bim, BIM_CM, "cM", &snp->cm) < 0 ||
        table_integer(bim, BIM_POSITION, "position", &snp->position) < 0)
        return -1;
    snp->chromosome = bim->fields[BIM_CHROMOSOME];
    snp->id = bim->fields[BIM_ID];
    snp->a1 = bim->fields[BIM_A1];
    snp->a2 = bim->fields[BIM_A2];
    plink->snps++;
    return plink->bed ? read_calls(panel, plink) : 1;
}

/* The .bed cannot tell that there is a row too many, so a title must not pass for a person. */
static int add_person(const struct table *fam, size_t *width, struct strings *families,
                      struct strings *names)
{
    if (!names->count && table_find(fam, "IID") == 1) return 0;
    if (fam->count < FAM_FIELDS || table_is_heading(fam) || table_may_be_title(fam) ||
        (names->count && fam->count < *width))
        return table_fail(fam, "a .fam row has a family, a name, two parents, a sex and a trait");
    if (!names->count) *width = fam->count;
    strings_add(families, fam->fields[0]);
    strings_add(names, fam->fields[1]);
    return 0;
}

static int read_fam(struct panel *panel, struct plink *plink, const struct panel_files *files)
{
    char *path = xformat("%s.fam", files->bfile);
    struct strings families = {0}, names = {0};
    struct table fam;
    size_t width = 0;
    int got = table_open(&fam, path);
    fam.most_lines = MOST_PEOPLE;
    while (got >= 0 && (got = table_next(&fam)) > 0)
        got = add_person(&fam, &width, &families, &names);
    plink->people = names.count;
    if (got == 0) got = panel_choose_people(panel, &families, &names, files->keep);
    table_close(&fam);
    strings_free(&families);
    strings_free(&names);
    free(path);
    return got;
}

static int open_bed(struct plink *plink, const char *prefix)
{
    static const uint8_t expected[] = {0x6C, 0x1B, 0x01};
    uint8_t magic[sizeof expected] = {0};
    plink->bed_path = xformat("%s.bed", prefix);
    plink->bytes = NEW(uint8_t, plink->people / 4 + sizeof(uint64_t));
    if (declare_input(plink->bed_path) < 0) return -1;
    if (!(plink->bed = fopen(plink->bed_path, "rb")))
        return fail("cannot read %s: %m", plink->bed_path);
    if (fread(magic, sizeof magic, 1, plink->bed) == 1 && !memcmp(magic, expected, sizeof magic))
        return 0;
    return fail("%s is not a PLINK 1 .bed file in SNP-major order", plink->bed_path);
}

int plink_open(struct panel *panel, const struct panel_files *files)
{
    struct plink *plink = panel->source = NEW(struct plink, 1);
    panel->next = next_plink;
    panel->close = close_plink;
    char *path = files->bfile ? xformat("%s.bim", files->bfile) : xstrdup(files->bim);
    int result = table_open(&plink->bim, path);
    free(path);
    panel->name = plink->bim.name;
    if (result < 0 || !files->bfile) return result;
    return read_fam(panel, plink, files) < 0 ? -1 : open_bed(plink, files->bfile);
}
