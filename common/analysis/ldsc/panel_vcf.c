/* A panel from VCF or BCF. Each ALT allele that is a single-base change makes a SNP, as if the
 * record had been split. Phase is ignored, and a haploid call counts twice, as in PLINK. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "analysis/ldsc/panel.h"
#include "formats/vcf/variant_file.h"

struct vcf {
    struct variant_file file;
    struct record record;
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
    record_free(&vcf->record);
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
        if (variant_file_decode(&vcf->file, &vcf->record) < 0) return -1;
        vcf->allele = 0;
        vcf->allele_count = MIN(vcf->record.allele_count, MOST_ALLELES);
        if (!vcf->record.filter) return 1;
    }
    if (got < 0) return -1;
    if (vcf->not_snps || vcf->filtered)
        report_note("%s: skipped %zu alleles that are not SNPs and %zu records that fail FILTER",
                    vcf->file.name, vcf->not_snps, vcf->filtered);
    return vcf->snps ? 0 : fail("%s holds no SNPs", vcf->file.name);
}

static void fill_calls(struct panel *panel, const struct vcf *vcf)
{
    panel_clear_calls(panel);
    const struct calls *calls = &vcf->record.calls;
    const uint64_t *carriers = calls_carriers(calls, vcf->allele);
    for (size_t i = 0; i < panel->people; i++) {
        size_t word = panel->kept[i] / 32, shift = 2 * (size_t)panel->kept[i] % 64;
        uint64_t own = carriers[word] >> shift & 3;
        bool missing = calls_marked(calls, MARK_MISSING, word) >> shift & 3;
        if (!own && !missing) continue;
        bool both = own == 3 || calls_marked(calls, MARK_ABSENT, word) >> shift & 3;
        panel_set_call(panel, i, missing ? BED_MISSING : both ? BED_BOTH_A1 : BED_HETEROZYGOUS);
    }
}

static void describe_snp(struct panel_snp *snp, struct vcf *vcf)
{
    const struct record *record = &vcf->record;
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
    const struct record *record = &vcf->record;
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
