#include "formats/vcf/sample_fields.h"

#include <math.h>
#include <string.h>

#include <libdeflate.h>

#include "base/memory.h"

const char *const field_names[FIELDS] = {"GT",  "DP", "MIN_DP", "GQ",  "PS",
                                         "LEN", "DS", "GP",     "HDS", "AP1"};

void sample_fields_init(struct sample_fields *fields, uint32_t samples)
{
    size_t padded = 64 * words_for(2 * (size_t)samples);
    *fields = (struct sample_fields){.samples = samples,
                                     .pack = ISA_SELECT(pack_kernels, isa_chosen()),
                                     .alleles = NEW(uint8_t, padded),
                                     .marks = NEW(uint8_t, padded),
                                     .phase_sets = NEW(int32_t, samples),
                                     .block_ends = NEW(int64_t, samples)};
    for (enum field f = FIELD_DP; f < FIELD_DS; f++) fields->values[f] = NEW(int32_t, samples);
}

void sample_fields_free(struct sample_fields *fields)
{
    for (enum field f = FIELD_DP; f < FIELD_DS; f++) free(fields->values[f]);
    FREE_ALL(fields->alleles, fields->marks, fields->phase_sets, fields->block_ends);
    *fields = (struct sample_fields){0};
}

void sample_fields_find(struct sample_fields *fields, const bcf_hdr_t *header)
{
    for (enum field f = 0; f < FIELDS; f++)
        fields->ids[f] = bcf_hdr_id2int(header, BCF_DT_ID, field_names[f]);
}

void sample_fields_forget(struct sample_fields *fields)
{
    if (!fields->remembers) return;
    memset(fields->phase_sets, 0, fields->samples * sizeof *fields->phase_sets);
    memset(fields->block_ends, 0, fields->samples * sizeof *fields->block_ends);
    fields->remembers = false;
}

/* Depth says nothing of an imputed call. */
unsigned fields_that_matter(unsigned listed, const struct call_rules *rules)
{
    unsigned wanted = 1U << FIELD_GT | 1U << FIELD_PS | 1U << FIELD_LEN;
    if (rules->invariant) wanted |= 1U << FIELD_GQ;
    if (rules->invariant || listed < 1U << FIELD_DS)
        wanted |= 1U << (listed >> FIELD_DP & 1 ? FIELD_DP : FIELD_MIN_DP);
    return listed & wanted;
}

int32_t hash_phase_set(const char *text, size_t length)
{
    if (!length || (length == 1 && *text == '.')) return NO_VALUE;
    return (int32_t)(libdeflate_crc32(0, text, length) >> 1);
}

/* A call of the reference at an invariant record needs reads, and some confidence. At a variant,
 * the records around it decide whether calls without reads were imputed. */
static void doubt_zeros(struct sample_fields *fields, enum field field, bool invariant)
{
    for (size_t s = 0; has_field(fields, field) && s < fields->samples; s++) {
        if (fields->values[field][s] != 0) continue;
        uint8_t *call = fields->alleles + 2 * s;
        fields->marks[2 * s + 1] |= invariant ? 0 : 1 << MARK_UNREAD;
        for (int copy = 0; invariant && copy < 2; copy++)
            call[copy] = MAX(call[copy], CALL_MISSING);
    }
}

static void follow_phase_sets(struct sample_fields *fields)
{
    fields->remembers = true;
    for (size_t s = 0; s < fields->samples; s++) {
        const uint8_t *call = fields->alleles + 2 * s;
        uint8_t *marks = &fields->marks[2 * s + 1];
        int32_t set = fields->values[FIELD_PS][s], *last = &fields->phase_sets[s];
        if (set == NO_VALUE || call[0] == call[1] || MAX(call[0], call[1]) >= CALL_MISSING ||
            *marks & 1 << MARK_SLASHED)
            continue;
        *marks |= 1 << MARK_IN_SET | (*last && *last != ~set ? 1 << MARK_NEW_SET : 0);
        *last = ~set;
    }
}

/* With FORMAT/LEN, each sample has blocks of its own, and is left blank at the records inside. */
static void follow_blocks(struct sample_fields *fields, int64_t position)
{
    fields->remembers |= has_field(fields, FIELD_LEN);
    for (size_t s = 0; fields->remembers && s < fields->samples; s++) {
        uint8_t *call = fields->alleles + 2 * s;
        int64_t *end = &fields->block_ends[s]; /* negative for a haploid's */
        int32_t length = has_field(fields, FIELD_LEN) ? fields->values[FIELD_LEN][s] : NO_VALUE;
        if (call[0] == CALL_MISSING && position < llabs(*end)) {
            call[0] = 0;
            call[1] = *end < 0 ? CALL_ABSENT : 0;
        } else if (length > 0 && call[0] == 0) {
            *end = call[1] == CALL_ABSENT ? -(position + length) : position + length;
        }
    }
}

void calls_from_fields(struct calls *calls, struct sample_fields *fields,
                       const struct call_rules *rules)
{
    for (enum field f = FIELD_DP; f <= FIELD_GQ; f++) doubt_zeros(fields, f, rules->invariant);
    if (has_field(fields, FIELD_PS)) follow_phase_sets(fields);
    follow_blocks(fields, rules->position);

    size_t haplotypes = 2 * (size_t)fields->samples;
    calls_reset(calls, fields->samples, MIN(rules->alleles, MOST_ALLELES) - 1);
    for (uint32_t alt = 1; alt <= calls->alts; alt++)
        fields->pack->select(fields->alleles, haplotypes, UINT8_MAX, (uint8_t)alt,
                             calls_carriers(calls, alt));
    fields->pack->select(fields->alleles, haplotypes, UINT8_MAX, CALL_MISSING,
                         calls_marks(calls, MARK_MISSING));
    fields->pack->select(fields->alleles, haplotypes, UINT8_MAX, CALL_ABSENT,
                         calls_marks(calls, MARK_ABSENT));
    for (enum mark mark = MARK_SLASHED; mark < MARKS; mark++)
        fields->pack->select(fields->marks, haplotypes, (uint8_t)(1 << mark), (uint8_t)(1 << mark),
                             calls_marks(calls, mark));
    calls->regular = !bits_any(calls->marks, MARKS * calls->words);
}

void calls_from_dosages(struct calls *calls, struct sample_fields *fields,
                        const struct call_rules *rules, const float *dosages)
{
    for (size_t h = 0; h < 2 * (size_t)fields->samples; h++) {
        bool lone = h % 2 && !isnan(dosages[h - 1]);
        fields->alleles[h] = !isnan(dosages[h]) ? dosages[h] > 0.5F
                             : lone             ? CALL_ABSENT
                                                : CALL_MISSING;
        fields->marks[h] = 0;
    }
    fields->present = 0;
    calls_from_fields(calls, fields, rules);
}
