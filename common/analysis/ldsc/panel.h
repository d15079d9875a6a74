/* A reference panel's SNPs and genotypes, one SNP at a time, from PLINK files or VCF/BCF. */
#ifndef COALPIPE_ANALYSIS_LDSC_PANEL_H
#define COALPIPE_ANALYSIS_LDSC_PANEL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* PLINK's two-bit codes. From a VCF, A1 is ALT and A2 is REF. */
enum bed_call { BED_BOTH_A1, BED_MISSING, BED_HETEROZYGOUS, BED_BOTH_A2 };
enum { CALLS_PER_WORD = 32, MOST_PEOPLE = 1 << 24 };

/* Valid until the next SNP is read. */
struct panel_snp {
    const char *chromosome, *id, *a1, *a2;
    int64_t position;
    double cm;
    uint64_t *calls; /* of the people kept, low bits first, padded with BED_BOTH_A2 */
};

/* One of the first three is set. */
struct panel_files {
    const char *bfile; /* a prefix */
    const char *vcf;
    const char *bim;  /* no genotypes */
    const char *keep; /* a list of people, or NULL for all */
};

struct panel {
    const char *name;
    size_t people;
    struct panel_snp snp;

    size_t *kept; /* each person's place in the file */
    void *source;
    int (*next)(struct panel *panel);
    void (*close)(void *source);
};

/* Close the panel even if opening fails. */
int panel_open(struct panel *panel, const struct panel_files *files);
void panel_close(struct panel *panel);

/* 1 for a SNP, 0 at the end, -1 on error. */
static inline int panel_next(struct panel *panel)
{
    return panel->next(panel);
}

static inline size_t panel_words(const struct panel *panel)
{
    return (panel->people + CALLS_PER_WORD - 1) / CALLS_PER_WORD;
}

/* The low bit of each pair in `word` that holds `call`. */
static inline uint64_t calls_equal(uint64_t word, enum bed_call call)
{
    const uint64_t low_bits = 0x5555555555555555U;
    uint64_t different = word ^ (low_bits * call);
    return ~(different | different >> 1) & low_bits;
}

struct call_counts {
    size_t a1, a2; /* copies of each allele */
    size_t heterozygous, missing;
};
struct call_counts panel_count(const struct panel *panel);

/* For the two kinds of source. */
int plink_open(struct panel *panel, const struct panel_files *files);
int vcf_panel_open(struct panel *panel, const struct panel_files *files);
/* Set `people`, `kept` and room for calls, given the names in the file. */
int panel_choose_people(struct panel *panel, const struct strings *families /* or NULL */,
                        const struct strings *names, const char *keep);
void panel_clear_calls(struct panel *panel); /* to BED_BOTH_A2 */

/* Set a call that is still clear. */
static inline void panel_set_call(struct panel *panel, size_t person, enum bed_call call)
{
    panel->snp.calls[person / CALLS_PER_WORD] ^= (uint64_t)(call ^ BED_BOTH_A2)
                                                 << 2 * (person % CALLS_PER_WORD);
}

#endif
