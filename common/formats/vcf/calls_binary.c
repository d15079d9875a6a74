/* The sample fields of a record in htslib's binary form. */
#include "formats/vcf/sample_fields.h"

#include <string.h>

#include <htslib/hts_endian.h>

#include "base/memory.h"

static bool is_integer(const bcf_fmt_t *field)
{
    return field->type >= BCF_BT_INT8 && field->type <= BCF_BT_INT32;
}

/* Value `index` of an integer field, with the 32-bit marks for a missing one and for the end. */
static inline int32_t integer_at(const bcf_fmt_t *field, size_t index)
{
    int32_t value, missing;
    switch (field->type) {
    case BCF_BT_INT8: value = (field->p[index] ^ 0x80) - 0x80, missing = bcf_int8_missing; break;
    case BCF_BT_INT16: value = le_to_i16(field->p + 2 * index), missing = bcf_int16_missing; break;
    default: value = le_to_i32(field->p + 4 * index), missing = bcf_int32_missing; break;
    }
    return value == missing       ? bcf_int32_missing
           : value == missing + 1 ? bcf_int32_vector_end
                                  : value;
}

/* A value is (allele + 1) << 1 | phased, with -1 for a missing allele. */
static const char *read_genotype(struct sample_fields *fields, const bcf_fmt_t *gt, size_t sample,
                                 uint32_t alleles)
{
    uint8_t *call = fields->alleles + 2 * sample, *marks = fields->marks + 2 * sample + 1;
    call[0] = CALL_MISSING;
    call[1] = CALL_ABSENT;
    *marks = 0;
    for (size_t copy = 0; gt && copy < (size_t)gt->n; copy++) {
        int32_t value = integer_at(gt, sample * (size_t)gt->n + copy);
        if (value == bcf_int32_vector_end) break;
        if (value == bcf_int32_missing) value = 0;
        if (copy == 2) return "has more than two alleles: only haploids and diploids can be used";
        if (value < 0 || value >> 1 > (int32_t)alleles)
            return "has an allele that the record does not list";
        call[copy] = (uint8_t)(value < 2 ? CALL_MISSING : MIN(bcf_gt_allele(value), CALL_MISSING));
        if (copy == 1 && !bcf_gt_is_phased(value)) *marks = 1 << MARK_SLASHED;
    }
    return NULL;
}

static int32_t value_of(const bcf_fmt_t *field, enum field kind, size_t sample)
{
    const char *text = (const char *)field->p + sample * (size_t)field->size;
    if (field->type == BCF_BT_CHAR && kind == FIELD_PS)
        return hash_phase_set(text, strnlen(text, (size_t)field->size));
    int32_t value =
        is_integer(field) && field->n ? integer_at(field, sample * (size_t)field->n) : NO_VALUE;
    return value < 0 ? NO_VALUE : value;
}

const char *calls_from_binary(struct calls *calls, struct sample_fields *fields,
                              const struct call_rules *rules, bcf1_t *record, size_t *culprit)
{
    const bcf_fmt_t *found[FIELDS] = {0};
    unsigned listed = 0;
    for (const bcf_fmt_t *field = record->d.fmt; field != record->d.fmt + record->n_fmt; field++) {
        enum field f = 0;
        while (f < FIELDS && fields->ids[f] != field->id) f++;
        if (f == FIELDS) continue;
        found[f] = field;
        listed |= 1U << f;
    }
    fields->present = fields_that_matter(listed, rules);
    const bcf_fmt_t *gt = found[FIELD_GT];
    *culprit = 0;
    if (gt && !is_integer(gt)) return "has a GT of another type";
    if (gt && fields->present == 1U << FIELD_GT && gt->type == BCF_BT_INT8 && gt->n == 2 &&
        rules->alleles == 2) {
        calls_reset(calls, fields->samples, 1);
        if (fields->pack->plain_binary(gt->p, 2 * (size_t)fields->samples, calls->carriers))
            return NULL;
    }
    for (; *culprit < fields->samples; ++*culprit) {
        const char *fault = read_genotype(fields, gt, *culprit, callable_alleles(rules));
        if (fault) return fault;
    }
    for (enum field f = FIELD_DP; f < FIELD_DS; f++)
        for (size_t s = 0; found[f] && has_field(fields, f) && s < fields->samples; s++)
            fields->values[f][s] = value_of(found[f], f, s);
    calls_from_fields(calls, fields, rules);
    return NULL;
}
