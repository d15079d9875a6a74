#include "input/calls.h"

#include <stdlib.h>
#include <string.h>

#include <htslib/hts_endian.h>

#include "base/memory.h"
#include "genotypes/bits.h"

void calls_init(struct calls *calls, size_t samples)
{
    *calls = (struct calls){.samples = samples,
                            .alleles = NEW(uint8_t, 64 * words_for(2 * samples)),
                            .unphased = NEW(uint8_t, samples)};
}

void calls_free(struct calls *calls)
{
    free(calls->alleles);
    free(calls->unphased);
    *calls = (struct calls){0};
}

static uint8_t highest(const uint8_t *bytes, size_t count)
{
    uint8_t most = 0;
    for (size_t i = 0; i < count; i++) most = MAX(most, bytes[i]);
    return most;
}

/* The commonest line by far: every column is like "0|1". */
static bool from_regular_text(struct calls *calls, const char *text, uint32_t allele_count)
{
    const uint8_t *restrict bytes = (const uint8_t *)text;
    uint8_t *restrict alleles = calls->alleles;
    size_t last = calls->samples - 1;
    uint32_t stray = (le_to_u32(bytes + 4 * last) ^ le_to_u32((const uint8_t *)"0|0")) & 0xFF00FF00;
    for (size_t s = 0; s < last; s++)
        stray |= (le_to_u32(bytes + 4 * s) ^ le_to_u32((const uint8_t *)"0|0\t")) & 0xFF00FF00;
    if (stray) return false;
    for (size_t h = 0; h < 2 * (last + 1); h++)
        alleles[h] = (uint8_t)(le_to_u16(bytes + 2 * h) - '0');
    return highest(alleles, 2 * (last + 1)) < MIN(allele_count, 10);
}

/* Returns the text after the allele, or NULL. */
static inline const char *read_allele(const char *text, uint32_t allele_count, uint8_t *call)
{
    *call = CALL_MISSING;
    if (*text == '.') return text + 1;
    uint32_t index = (uint32_t)(*text++ - '0');
    if (index > 9) return NULL;
    while ((uint32_t)(*text - '0') <= 9 && index < allele_count)
        index = 10 * index + (uint32_t)(*text++ - '0');
    *call = (uint8_t)MIN(index, CALL_MISSING);
    return index < allele_count ? text : NULL;
}

bool calls_from_text(struct calls *calls, const char *text, const char *end, uint32_t alleles)
{
    size_t samples = calls->samples;
    calls->regular =
        (size_t)(end - text) == 4 * samples - 1 && from_regular_text(calls, text, alleles);
    if (calls->regular) return true;
    uint8_t *restrict call = calls->alleles, *restrict unphased = calls->unphased;
    for (size_t s = 0; s < samples; s++, call += 2) {
        if (s && *text++ != '\t') return false;
        if (!(text = read_allele(text, alleles, &call[0]))) return false;
        call[1] = CALL_ABSENT;
        unphased[s] = *text == '/';
        if (*text == '|' || *text == '/') text = read_allele(text + 1, alleles, &call[1]);
        if (!text) return false;
        if (*text == ':') text = strchrnul(text, '\t');
    }
    return text == end;
}

/* A value is (allele + 1) << 1 | phased, with -1 for a missing allele. */
static bool from_regular_binary(struct calls *calls, const uint8_t *restrict values,
                                uint32_t allele_count)
{
    uint8_t *restrict alleles = calls->alleles;
    size_t samples = calls->samples;
    uint16_t common = UINT16_MAX;
    for (size_t s = 0; s < samples; s++) common &= le_to_u16(values + 2 * s);
    if (!(common & 0x100)) return false;
    for (size_t h = 0; h < 2 * samples; h++) alleles[h] = (uint8_t)((values[h] >> 1) - 1);
    return highest(alleles, 2 * samples) < MIN(allele_count, 63);
}

/* Value `index` of the field: bcf_int32_vector_end past a sample's last, and 0 if missing. */
static inline int32_t binary_value(const bcf_fmt_t *gt, size_t index)
{
    int32_t value, missing;
    switch (gt->type) {
    case BCF_BT_INT8: value = (gt->p[index] ^ 0x80) - 0x80, missing = bcf_int8_missing; break;
    case BCF_BT_INT16: value = le_to_i16(gt->p + 2 * index), missing = bcf_int16_missing; break;
    default: value = le_to_i32(gt->p + 4 * index), missing = bcf_int32_missing; break;
    }
    return value == missing ? 0 : value == missing + 1 ? bcf_int32_vector_end : value;
}

static const char *sample_from_binary(struct calls *calls, const bcf_fmt_t *gt, size_t sample,
                                      uint32_t allele_count)
{
    for (size_t copy = 0; copy < (size_t)gt->n; copy++) {
        int32_t value = binary_value(gt, sample * (size_t)gt->n + copy);
        if (value == bcf_int32_vector_end) break;
        if (copy == 2) return "has more than two alleles: only haploids and diploids can be used";
        if (value < 0 || value >> 1 > (int32_t)allele_count)
            return "has an allele that the record does not list";
        calls->alleles[2 * sample + copy] =
            (uint8_t)(value < 2 ? CALL_MISSING : MIN(bcf_gt_allele(value), CALL_MISSING));
        calls->unphased[sample] = copy == 1 && !bcf_gt_is_phased(value);
    }
    return NULL;
}

const char *calls_from_binary(struct calls *calls, const bcf_fmt_t *gt, uint32_t alleles,
                              size_t *culprit)
{
    *culprit = 0;
    if (gt && (gt->type < BCF_BT_INT8 || gt->type > BCF_BT_INT32))
        return "has a GT of another type";
    calls->regular =
        gt && gt->type == BCF_BT_INT8 && gt->n == 2 && from_regular_binary(calls, gt->p, alleles);
    for (size_t s = 0; !calls->regular && s < calls->samples; s++) {
        calls->alleles[2 * s] = CALL_MISSING;
        calls->alleles[2 * s + 1] = CALL_ABSENT;
        calls->unphased[s] = 0;
        const char *fault = gt ? sample_from_binary(calls, gt, s, alleles) : NULL;
        *culprit = s;
        if (fault) return fault;
    }
    return NULL;
}

void calls_gather(struct calls *chosen, const struct calls *all, const uint32_t *columns)
{
    size_t samples = chosen->samples;
    uint8_t *restrict to = chosen->alleles;
    const uint8_t *from = all->alleles;
    for (size_t s = 0; s < samples; s++) memcpy(to + 2 * s, from + 2 * (size_t)columns[s], 2);
    chosen->regular = all->regular;
    if (all->regular) return;
    for (size_t s = 0; s < samples; s++) chosen->unphased[s] = all->unphased[columns[s]];
}

void calls_select(const struct calls *calls, uint8_t call, uint64_t *row)
{
    size_t haplotypes = 2 * calls->samples, words = words_for(haplotypes);
    for (size_t w = 0; w < words; w++) {
        uint8_t equal[64];
        for (size_t i = 0; i < 64; i++) equal[i] = calls->alleles[64 * w + i] == call;
        uint64_t word = 0;
        /* The product gathers the low bit of each of eight bytes in its top byte. */
        for (size_t i = 0; i < 64; i += 8)
            word |= le_to_u64(equal + i) * 0x0102040810204080U >> 56 << i;
        row[w] = word;
    }
    row[words - 1] &= UINT64_MAX >> (64 * words - haplotypes);
}
