/* Gathering the records at a position. locus_finish.c turns them into sites. */
#include "chunking/locus.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/bits.h"

/* The rows that start afresh at each position come first. */
enum { FRESH_ROWS = BASES + 4, ROWS = FRESH_ROWS + 3 };

void locus_init(struct locus *locus, uint32_t samples, struct phase *phase, bool dosages)
{
    size_t haplotypes = 2 * (size_t)samples, words = words_for(haplotypes);
    *locus = (struct locus){.phase = phase, .haplotypes = (uint32_t)haplotypes, .words = words};
    uint64_t **rows[ROWS] = {&locus->carriers[0], &locus->carriers[1], &locus->carriers[2],
                             &locus->carriers[3], &locus->uncalled,    &locus->unusable,
                             &locus->haploid,     &locus->diploid,     &locus->everyone,
                             &locus->row,         &locus->hidden};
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

/* A letter's base is in its lowest two bits; letters that are no base have 0. */
static unsigned code_of(char letter)
{
    enum { LETTER = 4, DIGIT = 8 };
    static const uint8_t codes[UINT8_MAX + 1] = {
        ['A'] = LETTER, ['C'] = LETTER + 1, ['G'] = LETTER + 2, ['T'] = LETTER + 3,
        ['a'] = LETTER, ['c'] = LETTER + 1, ['g'] = LETTER + 2, ['t'] = LETTER + 3,
        ['0'] = DIGIT,  ['1'] = DIGIT + 1,  ['2'] = DIGIT + 2,  ['3'] = DIGIT + 3,
        ['4'] = DIGIT};
    return codes[(uint8_t)letter];
}

static int base_of(char letter)
{
    return code_of(letter) ? (int)(code_of(letter) % BASES) : NO_BASE;
}

/* The base of an ALT that differs from REF in its first letter alone; joining a SNP to a deletion
 * pads it so. */
static int changed_base(const struct record *record, uint32_t alt)
{
    const char *from = record->alleles[0], *to = record->alleles[alt];
    unsigned difference = code_of(*from) ^ code_of(*to);
    if (alt >= MOST_ALLELES || !difference || difference >= BASES) return NO_BASE;
    return (!from[1] && !to[1]) || !strcasecmp(from + 1, to + 1) ? base_of(*to) : NO_BASE;
}

static int snp_base(const struct record *record, uint32_t alt)
{
    return record->filter ? NO_BASE : changed_base(record, alt);
}

static void list_base(struct locus *locus, char letter)
{
    locus->listed |= 1U << code_of(letter) % BASES;
    locus->letters[code_of(letter) % BASES] = (char)toupper(letter);
}

static void begin(struct locus *locus, int64_t position)
{
    locus->open = true;
    locus->has_snp = locus->any_snp = locus->ancestral_seen = false;
    locus->snp = (struct listed_snp){.position = position};
    locus->position = position;
    locus->listed = locus->alts = 0;
    locus->ancestral = NO_BASE;
    locus->waiting_count = locus->variants = 0;
}

static void clear_calls(struct locus *locus)
{
    memset(locus->carriers[0], 0, FRESH_ROWS * locus->words * sizeof(uint64_t));
    if (locus->dosages) memset(locus->dosages, 0, sizeof(float) * BASES * locus->haplotypes);
}

/* AA may be "A", "a", "A|||", or padded like REF. Records that disagree leave it unknown. */
static void add_ancestral(struct locus *locus, const struct record *record)
{
    const char *text = record->ancestral;
    size_t length = 0;
    while (text && text[length] && text[length] != '|') length++;
    if (length != 1 && (!length || length != strlen(record->alleles[0]))) return;
    int base = base_of(*text);
    if (base == NO_BASE) return;
    locus->ancestral_sure = *text < 'a' && (!locus->ancestral_seen || locus->ancestral_sure);
    locus->ancestral = !locus->ancestral_seen || base == locus->ancestral ? base : NO_BASE;
    locus->ancestral_seen = true;
}

/* What a record with SNPs says of all its alleles. */
static void add_common(struct locus *locus, struct record *record)
{
    if (locus->phase) phase_screen(locus->phase, &record->calls);
    if (!locus->has_snp) {
        locus->reference = base_of(record->alleles[0][0]);
        list_base(locus, record->alleles[0][0]);
    }
    locus->has_snp = true;
    add_ancestral(locus, record);
}

/* A call that is wholly missing has no ploidy. */
static void add_uncalled(struct locus *locus, const struct record *record)
{
    for (size_t w = 0; w < locus->words; w++) {
        uint64_t absent = calls_marked(&record->calls, MARK_ABSENT, w);
        uint64_t uncalled = calls_marked(&record->calls, MARK_MISSING, w) | absent;
        uint64_t called = locus->everyone[w] & ~uncalled;
        uint64_t with_call = (called | called << 1) & SECOND_COPIES;
        locus->uncalled[w] |= uncalled;
        locus->haploid[w] |= with_call & absent;
        locus->diploid[w] |= with_call & ~absent;
    }
}

static void add_carriers(const struct record *record, uint32_t alt, uint64_t *carriers)
{
    const uint64_t *row = calls_carriers(&record->calls, alt);
    for (size_t w = 0, words = record->calls.words; w < words; w++) carriers[w] |= row[w];
}

/* The calls stand in where the file gives no dosage. */
static void add_dosages(struct locus *locus, const struct record *record, uint32_t alt, int base)
{
    const float *dosages = record->dosages.size ? (const float *)record->dosages.data : NULL;
    float *sums = locus->dosages + (size_t)base * locus->haplotypes;
    for (size_t h = 0; h < locus->haplotypes; h++) {
        float given = dosages ? dosages[(alt - 1) * (size_t)locus->haplotypes + h] : NAN;
        if (isnan(given)) given = (float)bit_at(calls_carriers(&record->calls, alt), h);
        sums[h] = MAX(sums[h], given);
    }
}

static void add_variants(struct locus *locus, struct contig_buffer *buffer,
                         const struct record *record)
{
    struct variant common = {.position = record->position, .site = NO_INDEX, .point = NO_INDEX};
    common.id = buffer_add_text(buffer, record->id);
    common.ref = buffer_add_text(buffer, record->alleles[0]);
    for (uint32_t alt = 1; alt < record->allele_count; alt++) {
        struct variant variant = common;
        struct waiting_snp snp = {locus->variants++, snp_base(record, alt)};
        if (snp.alt == NO_BASE) {
            locus_describe_other(locus, buffer, record, alt, &variant);
        } else {
            variant.base = (uint32_t)buffer->text.size; /* two letters, to be filled in */
            variant.allele = variant.base + 2;
            bytes_append(&buffer->text, "N\0N", 4);
            PUSH(locus->waiting, locus->waiting_count, locus->waiting_capacity, snp);
        }
        PUSH(buffer->variants, buffer->variant_count, buffer->variant_capacity, variant);
    }
}

/* Does the record repeat an allele of the locus, with other carriers? */
static bool is_another_mutation(const struct locus *locus, const struct record *record)
{
    for (uint32_t alt = 1; alt <= record->calls.alts; alt++) {
        int base = snp_base(record, alt);
        if (base == NO_BASE || !(locus->alts >> base & 1)) continue;
        const uint64_t *row = calls_carriers(&record->calls, alt);
        for (size_t w = 0; w < locus->words; w++)
            if ((row[w] ^ locus->carriers[base][w]) & calls_called(&record->calls, w) &
                ~locus->uncalled[w])
                return true;
    }
    return false;
}

/* A failing SNP that nobody carries, such as a caller's rejected candidate, hides nothing. */
static void list_snp(struct locus *locus, const struct record *record)
{
    struct panel_counts panel = record->panel;
    bool varies = panel.carriers && panel.carriers < panel.called;
    if (record->filter && !varies) return;
    locus->any_snp = true;
    locus->snp.varies |= varies;
    locus->snp.called = MAX(locus->snp.called, panel.called);
    locus->snp.heterozygosity = fmaxf(locus->snp.heterozygosity, record->heterozygosity);
}

void locus_add(struct locus *locus, struct contig_buffer *buffer, struct record *record, bool last)
{
    if (locus->open && (locus->position != record->position || is_another_mutation(locus, record)))
        locus_finish(locus, buffer);
    coverage_add_record(&buffer->coverage, record);
    if (record->allele_count < 2) return;
    /* Most records are alone, and their one row is all that there is to gather. */
    bool plain = last && !locus->open && calls_are_plain(&record->calls) && !locus->dosages &&
                 !buffer->coverage.mask.hidden && snp_base(record, 1) != NO_BASE;
    if (!locus->open && !plain) clear_calls(locus);
    if (!locus->open) begin(locus, record->position);
    if (intervals_hold(&buffer->targets, record->position)) add_variants(locus, buffer, record);
    bool has_snp = false;
    for (uint32_t alt = 1; alt <= record->calls.alts; alt++) {
        int base = changed_base(record, alt);
        if (base != NO_BASE) list_snp(locus, record);
        if (record->filter) continue;
        if (record->alleles[alt][0] == '*') add_carriers(record, alt, locus->unusable);
        if (base == NO_BASE) continue;
        if (!has_snp) add_common(locus, record);
        if (!has_snp && !plain) add_uncalled(locus, record);
        has_snp = true;
        list_base(locus, record->alleles[alt][0]);
        locus->alts |= 1U << base;
        if (plain) {
            locus_finish_plain(locus, buffer, &record->calls);
            return;
        }
        add_carriers(record, alt, locus->carriers[base]);
        if (locus->dosages) add_dosages(locus, record, alt, base);
    }
}
