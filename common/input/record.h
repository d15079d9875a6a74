/* A record of a VCF or BCF file, as far as it matters here. */
#ifndef COALPIPE_INPUT_RECORD_H
#define COALPIPE_INPUT_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A call is an allele's index, or one of these. Alleles from MOST_ALLELES on are read as missing.
 */
enum { MOST_ALLELES = 254, CALL_MISSING = 254, CALL_ABSENT = 255 /* the second of a haploid */ };

/* The genotypes of some samples. */
struct calls {
    size_t samples;
    uint8_t *alleles;  /* two a sample, and padding up to a multiple of 64 */
    uint8_t *unphased; /* one a sample; 1 if written with a slash. Not set if `regular` */
    bool regular;      /* all are known to be called, diploid and phased */
};

/* Strings are valid until the next record. */
struct record {
    const char *contig;
    int64_t position; /* 0-based */

    const char *id;
    char *const *alleles;
    uint32_t allele_count;
    bool passed;
    const char *ancestral; /* INFO/AA, not terminated; or NULL */
    size_t ancestral_length;
    struct calls *calls;
    const float *dosages; /* [alt - 1][haplotype], NaN where there is none; or NULL */
};

#endif
