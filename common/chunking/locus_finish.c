/* Once all the records at a position are in: its bases and their polarity, as sites. */
#include "chunking/locus.h"

#include <math.h>

#include "base/bits.h"

/* What the haplotypes at a position come to. */
struct census {
    uint32_t counts[BASES], called;
    int alleles; /* how many bases are carried */
    int base;    /* the ancestral allele if it is carried, else the major */
    uint32_t sites[BASES];
    const uint64_t *rows[BASES];       /* of their carriers */
    const uint64_t *haploid, *diploid; /* as for ploidy_observe */
};

static int lowest_base(unsigned bases)
{
    return __builtin_ctz(bases);
}

/* Give the reference base to those who have no other, and leave all who have none in `uncalled`. */
static void settle_bases(struct locus *locus, const uint64_t *hidden)
{
    unsigned listed = locus->listed;
    for (size_t w = 0, words = locus->words; w < words; w++) {
        uint64_t some = 0, unusable = locus->unusable[w] | (hidden ? hidden[w] : 0);
        for (unsigned left = listed; left; left &= left - 1) {
            unusable |= some & locus->carriers[lowest_base(left)][w];
            some |= locus->carriers[lowest_base(left)][w];
        }
        uint64_t uncalled = locus->uncalled[w] = (locus->uncalled[w] & ~some) | unusable;
        locus->carriers[locus->reference][w] |= locus->everyone[w] & ~some;
        for (unsigned left = uncalled ? listed : 0; left; left &= left - 1)
            locus->carriers[lowest_base(left)][w] &= ~uncalled;
    }
}

/* Of two equally common bases, the major is that of the earlier haplotype. */
static int major_base(const struct locus *locus, const struct census *census)
{
    const uint32_t *counts = census->counts;
    int major = locus->reference;
    for (unsigned left = locus->listed & ~(1U << major); left; left &= left - 1) {
        int base = lowest_base(left);
        if (counts[base] == counts[major] ? bits_first(census->rows[base], locus->words) <
                                                bits_first(census->rows[major], locus->words)
                                          : counts[base] > counts[major])
            major = base;
    }
    return major;
}

/* `census` has the counts. */
static void choose_base(const struct locus *locus, struct census *census)
{
    for (unsigned left = locus->listed; left; left &= left - 1) {
        int base = lowest_base(left);
        census->sites[base] = NO_INDEX;
        census->called += census->counts[base];
        census->alleles += census->counts[base] > 0;
    }
    bool carried = locus->ancestral != NO_BASE && census->counts[locus->ancestral];
    census->base = carried ? locus->ancestral : major_base(locus, census);
}

static uint32_t polarity_against(const struct locus *locus, int base)
{
    if (base != locus->ancestral) return POLARITY_UNKNOWN;
    return locus->ancestral_sure ? POLARITY_HIGH : POLARITY_LOW;
}

static const uint8_t *code_dosages(struct locus *locus, int base)
{
    size_t haplotypes = locus->haplotypes;
    const float *sums = locus->dosages;
    uint8_t *restrict codes = locus->dosage_codes;
    bool reference = base == locus->reference;
    for (size_t h = 0; h < haplotypes; h++) {
        float dosage = reference ? 1 : sums[(size_t)base * haplotypes + h];
        for (size_t other = 0; reference && other < BASES; other++)
            dosage -= sums[other * haplotypes + h];
        codes[h] = (uint8_t)lrintf(UINT8_MAX * MIN(MAX(dosage, 0), 1));
    }
    for (size_t w = 0; w < locus->words; w++)
        for (uint64_t left = locus->uncalled[w] & locus->everyone[w]; left; left &= left - 1)
            codes[64 * w + (size_t)__builtin_ctzll(left)] = 0;
    return locus->dosage_codes;
}

static void add_sites(struct locus *locus, struct contig_buffer *buffer, struct census *census)
{
    uint32_t polarity = polarity_against(locus, census->base);
    const uint64_t *missing = census->called < locus->haplotypes ? locus->uncalled : NULL;
    for (unsigned left = locus->listed; left; left &= left - 1) {
        int base = lowest_base(left);
        if (base == census->base || !census->counts[base]) continue;
        struct site site = {locus->position, census->counts[base], census->called, polarity,
                            NO_INDEX};
        census->sites[base] = buffer->site_count;
        buffer_add_site(buffer, site, census->rows[base], missing,
                        locus->dosages ? code_dosages(locus, base) : NULL);
    }
    ploidy_observe(&buffer->ploidy, locus->position, census->haploid, census->diploid);
    locus->with_ancestral += locus->ancestral != NO_BASE;
    locus->foreign_ancestral += locus->ancestral != NO_BASE && polarity == POLARITY_UNKNOWN;
}

/* A variant stands for its ALT, or for REF where ALT is the ancestral or major allele. */
static void complete_snp(const struct locus *locus, struct contig_buffer *buffer,
                         struct waiting_snp snp, const struct census *census, bool callable)
{
    struct variant *variant =
        &buffer->variants[buffer->variant_count - locus->variants + snp.variant];
    int base = census->base, ancestral = locus->ancestral;
    bool listed = ancestral != NO_BASE && (ancestral == locus->reference || ancestral == snp.alt);
    if (census->alleles < 2 && listed) base = ancestral;
    int allele = snp.alt == base ? locus->reference : snp.alt;
    buffer->text.data[variant->base] = (uint8_t)locus->letters[base];
    buffer->text.data[variant->allele] = (uint8_t)locus->letters[allele];
    variant->count = census->counts[allele];
    variant->called = census->called;
    variant->polarity = polarity_against(locus, base);
    variant->site = census->sites[allele];
    if (!callable)
        variant->status = VARIANT_MASKED;
    else if (variant->site != NO_INDEX)
        variant->status = VARIANT_USED;
    else
        variant->status = variant->count && variant->polarity ? VARIANT_FIXED : VARIANT_MONOMORPHIC;
}

static void conclude(struct locus *locus, struct contig_buffer *buffer, struct census *census)
{
    bool callable = intervals_hold(&buffer->coverage.mask.callable, locus->position);
    choose_base(locus, census);
    if (callable) coverage_add_snp(&buffer->coverage, locus->snp, census->called > 1);
    if (callable && census->alleles > 1) add_sites(locus, buffer, census);
    for (size_t i = 0; i < locus->waiting_count; i++)
        complete_snp(locus, buffer, locus->waiting[i], census, callable);
}

void locus_finish_plain(struct locus *locus, struct contig_buffer *buffer,
                        const struct calls *calls)
{
    int alt = lowest_base(locus->alts), reference = locus->reference;
    struct census census = {.diploid = locus->everyone};
    census.counts[alt] = calls->carrier_count;
    census.counts[reference] = locus->haplotypes - calls->carrier_count;
    census.rows[alt] = calls->carriers;
    census.rows[reference] = locus->row;
    if (locus->ancestral == alt || census.counts[alt] >= census.counts[reference])
        for (size_t w = 0; w < locus->words; w++)
            locus->row[w] = locus->everyone[w] & ~calls->carriers[w];
    locus->open = false;
    conclude(locus, buffer, &census);
}

void locus_finish(struct locus *locus, struct contig_buffer *buffer)
{
    bool pending = locus->open && locus->any_snp;
    locus->open = false;
    if (!pending) return;
    struct coverage *coverage = &buffer->coverage;
    locus->snp.failed = !locus->has_snp;
    if (locus->snp.failed && intervals_hold(&coverage->mask.callable, locus->position))
        coverage_add_snp(coverage, locus->snp, false);
    if (locus->snp.failed) return;
    settle_bases(locus, contig_mask_hidden(&coverage->mask, locus->position));
    struct census census = {.haploid = locus->haploid, .diploid = locus->diploid};
    for (unsigned left = locus->listed; left; left &= left - 1) {
        int base = lowest_base(left);
        census.counts[base] = bits_count(census.rows[base] = locus->carriers[base], locus->words);
    }
    conclude(locus, buffer, &census);
}
