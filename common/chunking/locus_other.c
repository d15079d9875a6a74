/* The alleles that cannot be sites: indels, and those that failed a filter. */
#include "chunking/locus.h"

#include <string.h>
#include <strings.h>

/* Leaves in locus->row those who have this allele, or any if it is NO_INDEX, and are not hidden. */
static uint32_t count_allele(struct locus *locus, const struct calls *calls, uint32_t allele)
{
    for (size_t w = 0; w < locus->words; w++) {
        uint64_t word = allele && allele != NO_INDEX ? calls_carriers(calls, allele)[w]
                                                     : calls_called(calls, w);
        for (uint32_t alt = 1; !allele && alt <= calls->alts; alt++)
            word &= ~calls_carriers(calls, alt)[w];
        locus->row[w] = word & ~locus->hidden[w];
    }
    return bits_count(locus->row, locus->words);
}

static bool are_alike(const char *field, size_t length, const char *other, size_t other_length)
{
    return length == other_length && !strncasecmp(field, other, length);
}

/* Which of REF and this ALT is ancestral, or NO_INDEX. AA is a whole allele, or as in the 1000
 * Genomes "ancestral|REF|ALT|type". A single base may be only the one that both start with. */
static uint32_t ancestral_allele(const struct record *record, uint32_t alt)
{
    const char *text = record->ancestral;
    size_t length = text ? strcspn(text, "|") : 0;
    if (!length) return NO_INDEX;
    const char *ref = text + length + (text[length] == '|');
    size_t ref_length = strcspn(ref, "|");
    if (ref_length && ref[ref_length] && record->allele_count == 2) {
        const char *other = ref + ref_length + 1;
        return are_alike(text, length, ref, ref_length)              ? 0
               : are_alike(text, length, other, strcspn(other, "|")) ? alt
                                                                     : NO_INDEX;
    }
    for (uint32_t allele = 0; length > 1 && allele <= alt; allele += alt)
        if (are_alike(text, length, record->alleles[allele], strlen(record->alleles[allele])))
            return allele;
    return NO_INDEX;
}

/* Its carriers are in locus->row. Unphased heterozygotes are left out where phase matters. */
static void keep_carriers(struct locus *locus, struct contig_buffer *buffer,
                          const struct calls *calls, struct variant *variant)
{
    uint64_t *missing = locus->hidden;
    for (size_t w = 0; w < locus->words; w++) {
        uint64_t unphased = locus->phase ? calls_marked(calls, MARK_SLASHED, w) : 0;
        if (unphased) unphased &= calls_heterozygous(calls, w);
        missing[w] =
            (missing[w] | ~calls_called(calls, w) | unphased | unphased >> 1) & locus->everyone[w];
        locus->row[w] &= ~missing[w];
    }
    uint32_t count = bits_count(locus->row, locus->words);
    uint32_t called = locus->haplotypes - bits_count(missing, locus->words);
    if (!count || count == called) return;
    genotypes_add(&buffer->indels, locus->row, count, called < locus->haplotypes ? missing : NULL);
    variant->count = count;
    variant->called = called;
    variant->point = 0;
}

void locus_describe_other(struct locus *locus, struct contig_buffer *buffer,
                          const struct record *record, uint32_t alt, struct variant *variant)
{
    const struct calls *calls = &record->calls;
    const uint64_t *hidden = contig_mask_hidden(&buffer->coverage.mask, record->position);
    for (size_t w = 0; w < locus->words; w++) locus->hidden[w] = hidden ? hidden[w] : 0;
    variant->status = record->filter ? VARIANT_FILTERED : VARIANT_NOT_SNP;
    variant->called = count_allele(locus, calls, NO_INDEX);
    variant->base = variant->ref;
    variant->allele = buffer_add_text(buffer, record->alleles[alt]);
    if (alt >= MOST_ALLELES) return;
    variant->count = count_allele(locus, calls, alt);
    bool is_indel = !record->filter && record->alleles[alt][0] != '*';
    uint32_t ancestral = is_indel ? ancestral_allele(record, alt) : NO_INDEX;
    if (ancestral != NO_INDEX)
        variant->polarity = *record->ancestral < 'a' ? POLARITY_HIGH : POLARITY_LOW;
    if (ancestral == NO_INDEX ? 2 * variant->count > variant->called : ancestral == alt) {
        variant->base = variant->allele;
        variant->allele = variant->ref;
        variant->count = count_allele(locus, calls, 0);
    }
    if (is_indel && intervals_hold(&buffer->coverage.mask.callable, record->position))
        keep_carriers(locus, buffer, calls, variant);
}
