/* A record of a VCF or BCF file, as far as it matters here. */
#ifndef COALPIPE_FORMATS_VCF_RECORD_H
#define COALPIPE_FORMATS_VCF_RECORD_H

#include "base/bytes.h"
#include "formats/vcf/calls.h"
#include "popgen/thinned.h"

/* Counts over all of the file's samples, whichever are chosen. */
struct panel_counts {
    uint32_t carriers, called; /* haplotypes; the first are those with any ALT */
    uint32_t without_alt;      /* samples that have a call, and only of REF */
    uint32_t without_call;     /* samples */
};

/* Zeroed is empty. It owns all but its contig, and keeps its memory when it is read into again. */
struct record {
    const char *contig;
    int64_t position, end; /* 0-based and half-open: the bases that the calls speak of */
    bool is_block;         /* of reference sequence, as in a gVCF */

    const char *id;
    const char *filter;    /* NULL if it passed */
    const char *ancestral; /* INFO/AA, or NULL */
    const char **alleles;  /* without the allele that stands for any other, such as <NON_REF> */
    uint32_t allele_count;

    struct calls calls;   /* of the chosen samples */
    float heterozygosity; /* the chance that two of those differ in having an ALT */
    struct panel_counts panel;
    struct sketch sketch;     /* of the panel's first ALT, if the file is asked for it */
    uint32_t pattern;         /* likewise: a hash of its carriers */
    struct bytes sample_ends; /* int64_t: each sample's own `end`; or empty */
    struct bytes dosages;     /* float [alt - 1][haplotype], NaN where there is none; or empty */

    struct bytes text;
    size_t allele_capacity;
};

void record_free(struct record *record);
/* About how much memory it holds. */
size_t record_size(const struct record *record);

/* A record's fixed columns, as they lie in a reader's buffers. */
struct record_text {
    const char *id, *filter, *ancestral;
    size_t ancestral_length;
    char *const *alleles;
    uint32_t allele_count;
};

/* Copy them into the record. */
void record_describe(struct record *record, const struct record_text *text);

/* Does the allele stand for any other, as <NON_REF> and <*> do? */
bool is_unspecified_allele(const char *allele);

#endif
