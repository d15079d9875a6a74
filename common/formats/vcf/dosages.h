/* Each haplotype's chance of carrying each ALT allele, from FORMAT/HDS or FORMAT/AP1 and AP2. */
#ifndef COALPIPE_FORMATS_VCF_DOSAGES_H
#define COALPIPE_FORMATS_VCF_DOSAGES_H

#include <stdbool.h>

#include <htslib/vcf.h>

/* Zeroed is empty. */
struct dosages {
    float *values, *field;
    size_t capacity;
    int field_capacity;
};

void dosages_free(struct dosages *dosages);

bool dosages_declared(const bcf_hdr_t *header);

/* Returns values as in record.dosages, for all the file's samples; or NULL if there are none. */
const float *dosages_read(struct dosages *dosages, const bcf_hdr_t *header, bcf1_t *record,
                          size_t alts);

/* The same for a record with one ALT, from a line that has a column for every sample of the header.
 * Only the haplotypes in the row `wanted` are parsed. NULL for anything but plain decimals: ask
 * dosages_read. */
const float *dosages_from_text(struct dosages *dosages, const bcf_hdr_t *header, const char *format,
                               const char *text, const uint64_t *wanted);

#endif
