/* A panel from VCF or BCF. Each ALT allele that is a single-base change makes a SNP, as if the
 * record had been split. Phase is ignored, and a haploid call counts twice, as in PLINK. */
#include <stdlib.h>
#include <string.h>

#include <htslib/bgzf.h>
#include <htslib/vcf.h>

#include "ldsc/panel.h"

struct vcf {
    htsFile *file;
    bcf_hdr_t *header;
    bcf1_t *record;
    int allele; /* the last one taken from the record */
    int32_t *genotypes;
    int capacity;
    size_t ploidy;
    kstring_t id;
    size_t snps, not_snps, filtered;
};

static void close_vcf(void *source)
{
    struct vcf *vcf = source;
    if (vcf->file) hts_close(vcf->file);
    if (vcf->header) bcf_hdr_destroy(vcf->header);
    if (vcf->record) bcf_destroy(vcf->record);
    free(vcf->genotypes);
    ks_free(&vcf->id);
    free(vcf);
}

/* One base differs. An allele may carry more, where the record also holds an indel. */
static bool is_snp(const char *ref, const char *alt)
{
    return strchr("ACGTacgt", *ref) && strchr("ACGTacgt", *alt) && *ref && *alt &&
           strncasecmp(ref, alt, 1) != 0 && !strcasecmp(ref + 1, alt + 1);
}

static int finish(const struct panel *panel, const struct vcf *vcf)
{
    const BGZF *packed = vcf->file->format.compression == bgzf ? vcf->file->fp.bgzf : NULL;
    if (packed && !packed->last_block_eof) return fail("%s is truncated", panel->name);
    if (vcf->not_snps || vcf->filtered)
        report_note("%s: skipped %zu alleles that are not SNPs and %zu records that fail FILTER",
                    panel->name, vcf->not_snps, vcf->filtered);
    return vcf->snps ? 0 : fail("%s holds no SNPs", panel->name);
}

static int next_record(const struct panel *panel, struct vcf *vcf)
{
    const int harmless = BCF_ERR_CTG_UNDEF | BCF_ERR_TAG_UNDEF;
    bcf1_t *record = vcf->record;
    for (char pass[] = "PASS";; vcf->filtered++) {
        int got = bcf_read(vcf->file, vcf->header, record);
        if (got < -1 || (record->errcode & ~harmless) ||
            (got == 0 && (int)record->n_sample != bcf_hdr_nsamples(vcf->header)))
            return fail("%s is truncated or damaged after %zu SNPs", panel->name, vcf->snps);
        if (got == -1) return finish(panel, vcf);
        if (bcf_has_filter(vcf->header, record, pass) == 1) break;
    }
    int count = bcf_get_genotypes(vcf->header, record, &vcf->genotypes, &vcf->capacity);
    if (count <= 0)
        return fail("%s has no genotypes (GT) at %s:%lld", panel->name,
                    bcf_seqname_safe(vcf->header, record), (long long)record->pos + 1);
    vcf->ploidy = (size_t)count / record->n_sample;
    vcf->allele = 0;
    return 1;
}

static int fill_calls(struct panel *panel, const struct vcf *vcf)
{
    static const enum call by_copies[] = {CALL_BOTH_A2, CALL_HETEROZYGOUS, CALL_BOTH_A1};
    panel_clear_calls(panel);
    for (size_t i = 0; i < panel->people; i++) {
        const int32_t *alleles = vcf->genotypes + panel->kept[i] * vcf->ploidy;
        if (vcf->ploidy > 2 && alleles[2] != bcf_int32_vector_end)
            return fail("%s has a polyploid call at %s:%lld", panel->name, panel->snp.chromosome,
                        (long long)panel->snp.position);
        bool diploid = vcf->ploidy > 1 && alleles[1] != bcf_int32_vector_end;
        int first = bcf_gt_allele(alleles[0]), second = bcf_gt_allele(alleles[diploid]);
        int copies = (first == vcf->allele) + (second == vcf->allele);
        panel_set_call(panel, i, first < 0 || second < 0 ? CALL_MISSING : by_copies[copies]);
    }
    return 1;
}

static void describe_snp(struct panel_snp *snp, struct vcf *vcf)
{
    static const char *const bases[] = {"N", "A", "C", "N", "G", "N", "N", "N", "T"};
    const bcf1_t *record = vcf->record;
    snp->chromosome = bcf_seqname_safe(vcf->header, record);
    snp->position = record->pos + 1;
    snp->a1 = bases[seq_nt16_table[(unsigned char)*record->d.allele[vcf->allele]]];
    snp->a2 = bases[seq_nt16_table[(unsigned char)*record->d.allele[0]]];
    snp->id = record->d.id;
    if (strcmp(snp->id, ".") != 0) return;
    ksprintf(ks_clear(&vcf->id), "%s:%lld:%s:%s", snp->chromosome, (long long)snp->position,
             snp->a2, snp->a1);
    snp->id = vcf->id.s;
}

static int next_vcf(struct panel *panel)
{
    struct vcf *vcf = panel->source;
    const bcf1_t *record = vcf->record;
    for (;; vcf->not_snps++) {
        while (vcf->allele + 1 >= record->n_allele) {
            int got = next_record(panel, vcf);
            if (got <= 0) return got;
        }
        if (is_snp(record->d.allele[0], record->d.allele[++vcf->allele])) break;
    }
    vcf->snps++;
    describe_snp(&panel->snp, vcf);
    return fill_calls(panel, vcf);
}

int vcf_panel_open(struct panel *panel, const struct panel_files *files)
{
    struct vcf *vcf = panel->source = NEW(struct vcf, 1);
    panel->next = next_vcf;
    panel->close = close_vcf;
    panel->name = strcmp(files->vcf, "-") ? files->vcf : "standard input";
    hts_set_log_level(HTS_LOG_OFF);
    if (!(vcf->file = hts_open(files->vcf, "r"))) return fail("cannot read %s: %m", panel->name);
    if (!(vcf->header = bcf_hdr_read(vcf->file)))
        return fail("%s is empty, or is not VCF or BCF", panel->name);
    if (!(vcf->record = bcf_init())) return fail("out of memory");
    return panel_choose_people(panel, vcf->header->samples, (size_t)bcf_hdr_nsamples(vcf->header),
                               files->keep);
}
