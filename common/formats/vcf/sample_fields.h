/* What a record's sample columns say of each call: the genotype, and the fields that qualify it.
 * They are read from text or from htslib's binary form, and then turned into rows of bits. */
#ifndef COALPIPE_FORMATS_VCF_SAMPLE_FIELDS_H
#define COALPIPE_FORMATS_VCF_SAMPLE_FIELDS_H

#include <htslib/vcf.h>

#include "formats/vcf/calls.h"
#include "formats/vcf/pack.h"

enum field {
    FIELD_GT,
    FIELD_DP,
    FIELD_MIN_DP,
    FIELD_GQ,
    FIELD_PS,
    FIELD_LEN,
    FIELD_DS, /* this and the next three mark calls as imputed */
    FIELD_GP,
    FIELD_HDS,
    FIELD_AP1,
    FIELDS
};

/* A call is an allele's index, or one of these. */
enum { CALL_MISSING = MOST_ALLELES, CALL_ABSENT };

#define NO_VALUE INT32_MIN

struct sample_fields {
    uint32_t samples;
    const struct pack_kernels *pack;
    unsigned present; /* a bit for each field that the record has, and that matters to it */
    uint8_t *alleles; /* two a sample */
    uint8_t *marks;   /* likewise; bit m is enum mark's m, from MARK_SLASHED on */
    int32_t *values[FIELD_DS]; /* from FIELD_DP on, one a sample; phase sets are hashed */

    int ids[FIELDS]; /* in the header */
    /* Each sample's latest phase set and reference block, on this contig. */
    int32_t *phase_sets;
    int64_t *block_ends;
    bool remembers;
};

void sample_fields_init(struct sample_fields *fields, uint32_t samples);
void sample_fields_free(struct sample_fields *fields);
/* Call these when the header has changed, and at the start of a contig. */
void sample_fields_find(struct sample_fields *fields, const bcf_hdr_t *header);
void sample_fields_forget(struct sample_fields *fields);

/* What the record's other columns say. */
struct call_rules {
    int64_t position;
    uint32_t alleles;
    bool invariant; /* it lists no particular ALT */
};

/* Each fills in `calls`. The first returns false for anything but the right number of haploid and
 * diploid calls of the record's alleles; `end` points at a NUL. The second returns NULL, or what is
 * wrong with the sample whose index it puts in *culprit. Without GT, every call is missing. */
bool calls_from_text(struct calls *calls, struct sample_fields *fields,
                     const struct call_rules *rules, const char *format, const char *text,
                     const char *end);
const char *calls_from_binary(struct calls *calls, struct sample_fields *fields,
                              const struct call_rules *rules, bcf1_t *record, size_t *culprit);

/* For a biallelic record without GT: the likelier allele of each haplotype. */
void calls_from_dosages(struct calls *calls, struct sample_fields *fields,
                        const struct call_rules *rules, const float *dosages);

/* For the readers of text and of binary records. */
extern const char *const field_names[FIELDS];
unsigned fields_that_matter(unsigned listed, const struct call_rules *rules);
int32_t hash_phase_set(const char *text, size_t length);
void calls_from_fields(struct calls *calls, struct sample_fields *fields,
                       const struct call_rules *rules);

static inline bool has_field(const struct sample_fields *fields, enum field field)
{
    return fields->present >> field & 1;
}

/* Of an invariant record, all that matters is who has a call. */
static inline uint32_t callable_alleles(const struct call_rules *rules)
{
    return rules->alleles < 2 ? MOST_ALLELES : rules->alleles;
}

#endif
