/* A gap must be implausible twice over, at the density of the SNPs around it. It must be very many
 * spacings long, which covers real variation in diversity. And it must be improbable even if one
 * genealogy spanned it, which covers runs of homozygosity in a small sample. */
#include "chunking/evidence/gaps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TIGHT_BP = 48, LEAST_NEIGHBOURS = 16, AMPLE_HAPLOTYPES = 16 };
static const double MOST_CHANCE = 1e-9;
/* A failing SNP lies in a failing stretch if this share of the SNPs within reach fail. */
enum { FAILING_REACH = 24 };
static const double FAILING_SHARE = 0.6;

void gaps_free(struct gaps *gaps)
{
    intervals_free(&gaps->empty);
    intervals_free(&gaps->failing);
    free(gaps->snps);
    *gaps = (struct gaps){0};
}

/* That n haplotypes have no segregating site where `expected` are due, without recombination
 * (Watterson 1975). More haplotypes than the ample number would only make it smaller still. */
static double chance_of_none(double expected, uint32_t haplotypes)
{
    uint32_t n = MIN(haplotypes, AMPLE_HAPLOTYPES);
    double harmonic = 0, chance = 1;
    for (uint32_t k = 1; k < n; k++) harmonic += 1.0 / k;
    for (uint32_t k = 1; k < n; k++) chance *= k / (k + expected / harmonic);
    return chance;
}

/* The fewest mean spacings that make a gap. */
static double spacings_needed(uint32_t haplotypes)
{
    double needed = GAP_SPACINGS;
    while (needed < (double)MOST_POSITION && chance_of_none(needed, haplotypes) > MOST_CHANCE)
        needed *= 1.25;
    return needed;
}

/* The SNPs from `first` up to `end`. */
struct neighbours {
    const struct listed_snp *first, *end;
};

static struct neighbours neighbours_of(const struct gaps *gaps, size_t index, size_t reach)
{
    return (struct neighbours){gaps->snps + index - MIN(index, reach),
                               gaps->snps + MIN(index + reach + 1, gaps->count)};
}

/* The mean spacing is taken from the median, which other gaps hardly move. */
static bool is_longer_than(const struct listed_snp *snp, struct neighbours near, double spacings)
{
    uint32_t median_at_most = (uint32_t)(snp->spacing * M_LN2 / spacings);
    ptrdiff_t close = 0, count = near.end - near.first - 1;
    if (median_at_most <= TIGHT_BP &&
        2 * (ptrdiff_t)(uint16_t)(near.end[-1].tight - near.first->tight) <= count)
        return false;
    for (const struct listed_snp *s = near.first + 1; s < near.end; s++)
        close += s->spacing <= median_at_most;
    return count > LEAST_NEIGHBOURS && 2 * close > count;
}

/* SNPs that do not vary in the file were found against the reference, or in a larger sample. They
 * would go on through a run of homozygosity. */
static uint32_t haplotypes_seen(const struct listed_snp *snp, struct neighbours near)
{
    ptrdiff_t constant = 0;
    for (const struct listed_snp *s = near.first; s < near.end; s++) constant += !s->varies;
    return 8 * constant > near.end - near.first ? AMPLE_HAPLOTYPES
                                                : MAX(MAX(snp[-1].called, snp->called), 2);
}

static bool ends_gap(const struct gaps *gaps, size_t index)
{
    const struct listed_snp *snp = &gaps->snps[index];
    if (snp->spacing < GAP_BP || snp->covered) return false;
    struct neighbours near = neighbours_of(gaps, index, GAP_CONTEXT - 1);
    return is_longer_than(snp, near, GAP_SPACINGS) &&
           is_longer_than(snp, near, spacings_needed(haplotypes_seen(snp, near)));
}

/* The failures must hold most of the diversity too, or they may just be the rare alleles. */
static bool fails_with_most(const struct gaps *gaps, size_t index)
{
    struct neighbours near = neighbours_of(gaps, index, FAILING_REACH);
    double failed = 0, lost = 0, all = 0, count = (double)(near.end - near.first);
    for (const struct listed_snp *s = near.first; s < near.end; s++) {
        failed += s->failed;
        lost += s->failed ? s->heterozygosity : 0;
        all += s->heterozygosity;
    }
    return count > LEAST_NEIGHBOURS && failed > FAILING_SHARE * count &&
           lost >= FAILING_SHARE * all;
}

/* A failing SNP takes with it the sequence that is nearer to it than to any other. What passes
 * among them keeps its own share, and so its density. */
static void judge_next(struct gaps *gaps)
{
    size_t index = gaps->judged++;
    const struct listed_snp *snp = &gaps->snps[index];
    if (index && ends_gap(gaps, index))
        intervals_add(&gaps->empty, (struct interval){snp[-1].position + 1, snp->position});
    if (!snp->failed || !fails_with_most(gaps, index)) return;
    int64_t before = index ? snp[-1].position : snp->position - 1;
    int64_t after = index + 1 < gaps->count ? snp[1].position : snp->position + 1;
    intervals_extend(&gaps->failing, (struct interval){(before + snp->position + 1) / 2,
                                                       (snp->position + after + 1) / 2});
}

void gaps_add(struct gaps *gaps, struct listed_snp snp, const struct intervals *callable)
{
    if (gaps->judged >= 8 * (size_t)GAP_CONTEXT) {
        size_t passed = gaps->judged - GAP_CONTEXT;
        gaps->judged -= passed;
        memmove(gaps->snps, gaps->snps + passed, (gaps->count -= passed) * sizeof snp);
    }
    if (gaps->count && gaps->snps[gaps->count - 1].position == snp.position) return;
    int64_t since = gaps->count ? gaps->snps[gaps->count - 1].position + 1 : snp.position;
    int64_t spacing = intervals_bp(callable, (struct interval){since, snp.position + 1});
    snp.spacing = (uint32_t)MIN(spacing, UINT32_MAX);
    snp.tight =
        (uint16_t)((gaps->count ? gaps->snps[gaps->count - 1].tight : 0) + (spacing <= TIGHT_BP));
    PUSH(gaps->snps, gaps->count, gaps->capacity, snp);
    if (gaps->count >= gaps->judged + GAP_CONTEXT) judge_next(gaps);
}

void gaps_finish(struct gaps *gaps)
{
    while (gaps->judged < gaps->count) judge_next(gaps);
}
