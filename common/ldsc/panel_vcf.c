/* A panel from VCF or BCF. Each ALT allele that is a single-base change makes a SNP, as if the
 * record had been split. Phase is ignored, and a haploid call counts twice, as in PLINK. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "input/variant_file.h"
#include "ldsc/panel.h"

struct vcf {
    struct variant_file file;
    struct samples samples;
    uint32_t allele, allele_count; /* the last one taken from the record, and how many it has */
    char ref[2], alt[2];
    kstring_t id;
    size_t snps, not_snps, filtered;
};

static void close_vcf(void *source)
{
    struct vcf *vcf = source;
    variant_file_close(&vcf->file);
    samples_free(&vcf->samples);
    ks_free(&vcf->id);
    free(vcf);
}

/* One base differs. An allele may carry more, where the record also holds an indel. */
static bool is_snp(const char *ref, const char *alt)
{
    return *ref && *alt && strchr("ACGTacgt", *ref) && strchr("ACGTacgt", *alt) &&
           strncasecmp(ref, alt, 1) != 0 && !strcasecmp(ref + 1, alt + 1);
}

static int next_record(struct vcf *vcf)
{
    int got;
    for (; (got = variant_file_next(&vcf->file)) > 0; vcf->filtered++) {
        if (variant_file_decode(&vcf->file) < 0) return -1;
        vcf->allele = 0;
        vcf->allele_count = MIN(vcf->file.record.allele_count, MOST_ALLELES);
        if (vcf->file.record.passed) return 1;
    }
    if (got < 0) return -1;
    if (vcf->not_snps || vcf->filtered)
        report_note("%s: skipped %zu alleles that are not SNPs and %zu records that fail FILTER",
                    vcf->file.name, vcf->not_snps, vcf->filtered);
    return vcf->snps ? 0 : fail("%s holds no SNPs", vcf->file.name);
}

static void fill_calls(struct panel *panel, const struct vcf *vcf)
{
    static const enum bed_call by_copies[] = {BED_BOTH_A2, BED_HETEROZYGOUS, BED_BOTH_A1};
    panel_clear_calls(panel);
    for (size_t i = 0; i < panel->people; i++) {
        const uint8_t *alleles = vcf->file.record.calls->alleles + 2 * panel->kept[i];
        if (!(alleles[0] | alleles[1])) continue;
        uint32_t first = alleles[0], second = alleles[alleles[1] != CALL_ABSENT];
        int copies = (first == vcf->allele) + (second == vcf->allele);
        panel_set_call(panel, i,
                       MAX(first, second) >= CALL_MISSING ? BED_MISSING : by_copies[copies]);
    }
}

static void describe_snp(struct panel_snp *snp, struct vcf *vcf)
{
    const struct record *record = &vcf->file.record;
    vcf->ref[0] = (char)toupper(record->alleles[0][0]);
    vcf->alt[0] = (char)toupper(record->alleles[vcf->allele][0]);
    snp->chromosome = record->contig;
    snp->position = record->position + 1;
    snp->a1 = vcf->alt;
    snp->a2 = vcf->ref;
    snp->id = record->id;
    if (strcmp(snp->id, ".") != 0) return;
    ksprintf(ks_clear(&vcf->id), "%s:%lld:%s:%s", snp->chromosome, (long long)snp->position,
             vcf->ref, vcf->alt);
    snp->id = vcf->id.s;
}

static int next_vcf(struct panel *panel)
{
    struct vcf *vcf = panel->source;
    const struct record *record = &vcf->file.record;
    for (;; vcf->not_snps++) {
        while (vcf->allele + 1 >= vcf->allele_count) {
            int got = next_record(vcf);
            if (got <= 0) return got;
        }
        if (is_snp(record->alleles[0], record->alleles[++vcf->allele])) break;
    }
    vcf->snps++;
    describe_snp(&panel->snp, vcf);
    fill_calls(panel, vcf);
    return 1;
}

int vcf_panel_open(struct panel *panel, const struct panel_files *files)
{
    struct vcf *vcf = panel->source = NEW(struct vcf, 1);
    panel->next = next_vcf;
    panel->close = close_vcf;
    if (variant_file_open(&vcf->file, files->vcf, 1, &vcf->samples.all) < 0 ||
        samples_choose(&vcf->samples, NULL, NULL) < 0 ||
        variant_file_choose(&vcf->file, &vcf->samples, false) < 0)
        return -1;
    panel->name = vcf->file.name;
    return panel_choose_people(panel, NULL, &vcf->samples.all.list, files->keep);
}
