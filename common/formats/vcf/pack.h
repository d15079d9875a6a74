/* From a byte or two for each haplotype to a row of bits. */
#ifndef COALPIPE_FORMATS_VCF_PACK_H
#define COALPIPE_FORMATS_VCF_PACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "simd/isa.h"

struct pack_kernels {
    /* The two commonest kinds of record: every call is phased, diploid, and of REF or the first
     * ALT, and the VCF line holds nothing else. They return false for any other. The text is ended
     * by a NUL. */
    bool (*plain_text)(const char *text, size_t haplotypes, uint64_t *row);
    bool (*plain_binary)(const uint8_t *values, size_t haplotypes, uint64_t *row);
    /* Where `byte & mask` is `value`. The bytes are padded to whole words of the row. */
    void (*select)(const uint8_t *bytes, size_t haplotypes, uint8_t mask, uint8_t value,
                   uint64_t *row);
    /* The bits that are set in a row, and the samples that have just one. */
    void (*count)(const uint64_t *row, size_t length, uint32_t *carriers, uint32_t *heterozygotes);
};
ISA_DECLARE(const struct pack_kernels, pack_kernels);

#endif
