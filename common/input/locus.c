/* Gathering the records at a position. locus_finish.c turns them into sites. */
#include "input/locus.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "genotypes/bits.h"
#include "input/calls.h"

/* The rows that start afresh at each position come first. */
enum { FRESH_ROWS = BASES + 4, ROWS = FRESH_ROWS + 3 };

void locus_init(struct locus *locus, uint32_t samples, struct phase *phase, bool dosages)
{
    size_t haplotypes = 2 * (size_t)samples, words = words_for(haplotypes);
    *locus = (struct locus){.phase = phase, .haplotypes = (uint32_t)haplotypes, .words = words};
    uint64_t **rows[ROWS] = {&locus->carriers[0], &locus->carriers[1], &locus->carriers[2],
                             &locus->carriers[3], &locus->uncalled,    &locus->unusable,
                             &locus->haploid,     &locus->diploid,     &locus->everyone,
                             &locus->row,         &locus->other_row};
    uint64_t *memory = NEW(uint64_t, ROWS * words);
    for (size_t i = 0; i < ROWS; i++) *rows[i] = memory + i * words;
    for (size_t h = 0; h < haplotypes; h++) locus->everyone[h / 64] |= (uint64_t)1 << h % 64;
    if (!dosages) return;
    locus->dosages = NEW(float, BASES *haplotypes);
    locus->dosage_codes = NEW(uint8_t, haplotypes);
}

void locus_free(struct locus *locus)
{
    free(locus->carriers[0]);
    free(locus->waiting);
    free(locus->dosages);
    free(locus->dosage_codes);
    *locus = (struct locus){0};
}

static int base_of(char letter)
{
    static const uint8_t plus_one[UINT8_MAX + 1] = {
        ['A'] = 1, ['C'] = 2, ['G'] = 3, ['T'] = 4, ['a'] = 1, ['c'] = 2, ['g'] = 3, ['t'] = 4};
    return plus_one[(uint8_t)letter] - 1;
}

/* The base of an ALT that differs from REF in its first letter alone; joining a SNP to a deletion
 * pads it so. */
static int snp_base(const struct record *record, uint32_t alt)
{
    const char *from = record->alleles[0], *to = record->alleles[alt];
    int reference = base_of(*from), base = base_of(*to);
    if (!record->passed || alt >= MOST_ALLELES || reference == NO_BASE || base == NO_BASE ||
        base == reference)
        return NO_BASE;
    return (!from[1] && !to[1]) || !strcasecmp(from + 1, to + 1) ? base : NO_BASE;
}

static void begin(struct locus *locus, int64_t position)
{
    memset(locus->carriers[0], 0, FRESH_ROWS * locus->words * sizeof(uint64_t));
    if (locus->dosages) memset(locus->dosages, 0, sizeof(float) * BASES * locus->haplotypes);
    locus->open = true;
    locus->has_snp = locus->ancestral_seen = false;
    locus->position = position;
    locus->listed = 0;
    locus->ancestral = NO_BASE;
    locus->waiting_count = locus->variants = 0;
}

/* AA may be "A", "a", "A|||", or padded like REF. Records that disagree leave it unknown. */
static void add_ancestral(struct locus *locus, const struct record *record)
{
    const char *text = record->ancestral;
    size_t length = 0;
    while (text && length < record->ancestral_length && text[length] != '|') length++;
    if (length != 1 && (!length || length != strlen(record->alleles[0]))) return;
    int base = base_of(*text);
    if (base == NO_BASE) return;
    locus->ancestral_sure = *text < 'a' && (!locus->ancestral_seen || locus->ancestral_sure);
    locus->ancestral = !locus->ancestral_seen || base == locus->ancestral ? base : NO_BASE;
    locus->ancestral_seen = true;
}

/* Leaves the haplotypes with a missing call in locus->row, and the absent in locus->other_row. */
static void select_uncalled(struct locus *locus, const struct calls *calls)
{
    if (calls->regular) {
        memset(locus->row, 0, 2 * locus->words * sizeof *locus->row);
        return;
    }
    calls_select(calls, CALL_MISSING, locus->row);
    calls_select(calls, CALL_ABSENT, locus->other_row);
}

/* What a record with SNPs says of all its alleles. A call that is wholly missing has no ploidy. */
static void add_common(struct locus *locus, const struct record *record)
{
    if (locus->phase) phase_screen(locus->phase, record->calls);
    if (!locus->has_snp) locus->reference = base_of(record->alleles[0][0]);
    locus->has_snp = true;
    add_ancestral(locus, record);
    select_uncalled(locus, record->calls);
    for (size_t w = 0; w < locus->words; w++) {
        uint64_t absent = locus->other_row[w], uncalled = locus->row[w] | absent;
        uint64_t called = locus->everyone[w] & ~uncalled;
        uint64_t with_call = (called | called << 1) & SECOND_COPIES;
        locus->uncalled[w] |= uncalled;
        locus->haploid[w] |= with_call & absent;
        locus->diploid[w] |= with_call & ~absent;
    }
}

static void add_carriers(struct locus *locus, const struct record *record, uint32_t alt,
                         uint64_t *carriers)
{
    calls_select(record->calls, (uint8_t)alt, locus->row);
    for (size_t w = 0; w < locus->words; w++) carriers[w] |= locus->row[w];
}

/* Follows add_carriers, whose row stands in where the file gives no dosage. */
static void add_dosages(struct locus *locus, const struct record *record, uint32_t alt, int base)
{
    float *sums = locus->dosages + (size_t)base * locus->haplotypes;
    for (size_t h = 0; h < locus->haplotypes; h++) {
        float given =
            record->dosages ? record->dosages[(alt - 1) * (size_t)locus->haplotypes + h] : NAN;
        if (isnan(given)) given = (float)bit_at(locus->row, h);
        sums[h] = MAX(sums[h], given);
    }
}

static uint32_t count_outside(const struct locus *locus, uint64_t *row, const uint64_t *hidden)
{
    for (size_t w = 0; hidden && w < locus->words; w++) row[w] &= ~hidden[w];
    return bits_count(row, locus->words);
}

/* An allele that cannot be a site is complete at once. */
static void describe_other(struct locus *locus, struct stretch *stretch,
                           const struct record *record, uint32_t alt, struct variant *variant)
{
    const uint64_t *hidden = contig_mask_hidden(&stretch->mask, record->position);
    variant->status = record->passed ? VARIANT_NOT_SNP : VARIANT_FILTERED;
    select_uncalled(locus, record->calls);
    for (size_t w = 0; w < locus->words; w++)
        locus->row[w] = locus->everyone[w] & ~locus->row[w] & ~locus->other_row[w];
    variant->called = count_outside(locus, locus->row, hidden);
    variant->base = variant->ref;
    variant->allele = stretch_add_text(stretch, record->alleles[alt]);
    if (alt >= MOST_ALLELES) return;
    calls_select(record->calls, (uint8_t)alt, locus->row);
    variant->count = count_outside(locus, locus->row, hidden);
    if (2 * variant->count <= variant->called) return;
    variant->base = variant->allele;
    variant->allele = variant->ref;
    calls_select(record->calls, 0, locus->row);
    variant->count = count_outside(locus, locus->row, hidden);
}

static void add_variants(struct locus *locus, struct stretch *stretch, const struct record *record)
{
    struct variant common = {.position = record->position, .site = NO_INDEX, .point = NO_INDEX};
    common.id = stretch_add_text(stretch, record->id);
    common.ref = stretch_add_text(stretch, record->alleles[0]);
    for (uint32_t alt = 1; alt < record->allele_count; alt++) {
        struct variant variant = common;
        struct waiting_snp snp = {locus->variants++, snp_base(record, alt)};
        if (snp.alt == NO_BASE) {
            describe_other(locus, stretch, record, alt, &variant);
        } else {
            variant.base = (uint32_t)stretch->text.size; /* two letters, to be filled in */
            variant.allele = variant.base + 2;
            bytes_append(&stretch->text, "N\0N", 4);
            PUSH(locus->waiting, locus->waiting_count, locus->waiting_capacity, snp);
        }
        PUSH(stretch->variants, stretch->variant_count, stretch->variant_capacity, variant);
    }
}

/* An all-sites file marks the bases that it could not call by missing genotypes. */
static void add_invariant(struct stretch *stretch, const struct record *record)
{
    const struct calls *calls = record->calls;
    if (!record->passed || !intervals_hold(&stretch->mask.callable, record->position)) return;
    int called = 0;
    for (size_t h = 0; called < 2 && h < 2 * calls->samples; h++)
        called += calls->alleles[h] < CALL_MISSING;
    stretch_add_record(stretch, record->position, called == 2);
}

void locus_add(struct locus *locus, struct stretch *stretch, const struct record *record)
{
    if (locus->open && locus->position != record->position) locus_finish(locus, stretch);
    if (record->allele_count < 2) {
        add_invariant(stretch, record);
        return;
    }
    if (!locus->open) begin(locus, record->position);
    if (intervals_hold(&stretch->targets, record->position)) add_variants(locus, stretch, record);
    bool has_snp = false;
    for (uint32_t alt = 1; alt < MIN(record->allele_count, MOST_ALLELES); alt++) {
        int base = snp_base(record, alt);
        if (record->passed && record->alleles[alt][0] == '*')
            add_carriers(locus, record, alt, locus->unusable);
        if (base == NO_BASE) continue;
        if (!has_snp) add_common(locus, record);
        has_snp = true;
        locus->listed |= 1U << base | 1U << locus->reference;
        add_carriers(locus, record, alt, locus->carriers[base]);
        if (locus->dosages) add_dosages(locus, record, alt, base);
    }
}
