/* Genotypes from text and from htslib's binary form, and on to rows of bits. */
#ifndef COALPIPE_INPUT_CALLS_H
#define COALPIPE_INPUT_CALLS_H

#include <htslib/vcf.h>

#include "input/record.h"

void calls_init(struct calls *calls, size_t samples);
void calls_free(struct calls *calls);

/* Read the sample columns of a line whose FORMAT starts with GT. Returns false for anything but
 * the right number of haploid and diploid calls of the record's alleles. `end` points at a NUL. */
bool calls_from_text(struct calls *calls, const char *text, const char *end, uint32_t alleles);

/* Returns NULL, or what is wrong with the sample whose index it puts in *culprit. `gt` may be NULL,
 * which makes every call missing. */
const char *calls_from_binary(struct calls *calls, const bcf_fmt_t *gt, uint32_t alleles,
                              size_t *culprit);

/* Sample i of `chosen` becomes sample columns[i] of `all`. */
void calls_gather(struct calls *chosen, const struct calls *all, const uint32_t *columns);

/* Set a bit in `row` for each haplotype with this call, and clear the others. */
void calls_select(const struct calls *calls, uint8_t call, uint64_t *row);

#endif
