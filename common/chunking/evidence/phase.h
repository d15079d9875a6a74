/* Whether a file's phase can be trusted, as pairs across samples need. */
#ifndef COALPIPE_CHUNKING_EVIDENCE_PHASE_H
#define COALPIPE_CHUNKING_EVIDENCE_PHASE_H

#include "formats/samples.h"
#include "formats/vcf/record.h"

/* One sample's heterozygotes. */
struct sample_phase {
    uint32_t with_alt[2]; /* phased, by the haplotype that has the ALT */
    uint32_t unphased;
    uint32_t in_sets, new_sets;
    uint32_t alternations; /* how often the next call with an ALT was homozygous */
};

/* Rows have a bit at each sample's second haplotype. */
struct phase {
    uint32_t samples;
    struct sample_phase *counts; /* over the last `records`, and only while they are watched */
    uint64_t records;
    uint64_t *watched; /* the samples that have yet to prove well phased */
    uint64_t *was_heterozygous;
    uint64_t heterozygous, unphased; /* of all samples, at SNPs that several haplotypes carry */
    uint64_t all_unphased;
};

void phase_init(struct phase *phase, uint32_t samples);
void phase_free(struct phase *phase);

/* Count the heterozygotes, and make the unphased ones missing. */
void phase_screen(struct phase *phase, struct calls *calls);

/* Refuse data that are unphased, falsely phased, or phased only in short sets. `name` is the
 * file's. */
int phase_check(struct phase *phase, const struct samples *samples, const char *name);

#endif
