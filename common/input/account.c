#include "input/account.h"

#include <stdio.h>

/* So few haplotypes can be alike for megabases, as long as an assembly gap. */
enum { FEW_HAPLOTYPES = 6, LONG_RUN = 1000000 };

void account_free(struct account *account)
{
    names_free(&account->unmapped);
}

static int64_t length_of(struct interval interval)
{
    return interval.end - interval.start;
}

static void count_sites(struct account *account, const struct chunk *chunk,
                        const struct stretch *stretch)
{
    uint32_t present = 0, haploid = 0;
    for (uint32_t h = 0; h < stretch->haplotypes; h += 2) {
        present += chunk->present[h] + chunk->present[h + 1];
        haploid += chunk->present[h] && !chunk->present[h + 1];
    }
    account->most_haploid = MAX(account->most_haploid, haploid);
    struct interval covered = stretch->map->covered;
    uint32_t s = FIRST_FROM(chunk->sites, chunk->site_count, chunk->core.start);
    for (; s < chunk->site_count && chunk->sites[s].position < chunk->core.end; s++) {
        const struct site *site = &chunk->sites[s];
        account->sites++;
        account->polarities[site->polarity]++;
        account->calls += present;
        account->missing_calls += present - MIN(site->called, present);
        account->beyond_map +=
            covered.end && (site->position < covered.start || site->position >= covered.end);
        struct interval run = {s ? site[-1].position + 1 : site->position, site->position};
        if (length_of(run) > length_of(account->longest_run.where) &&
            chunk_callable_bp(chunk, run) == length_of(run)) {
            account->longest_run.contig = stretch->contig;
            account->longest_run.where = run;
        }
    }
}

static void count_unobserved(struct account *account, struct interval core,
                             const struct stretch *stretch)
{
    const struct coverage *coverage = &stretch->coverage;
    const struct intervals *gaps = &coverage->gaps.empty;
    core = interval_overlap(core, stretch_extent(stretch));
    if (core.start >= core.end) return;
    account->masked_bp += length_of(core) - intervals_bp(&coverage->mask.callable, core);
    account->uncalled_bp += intervals_bp(&coverage->uncalled, core);
    account->failing_bp += intervals_bp(&coverage->gaps.failing, core);
    for (uint32_t i = 0; i < gaps->count; i++) {
        struct interval gap = gaps->items[i], inside = interval_overlap(gap, core);
        if (inside.start >= inside.end) continue;
        account->gaps += gap.start >= core.start || !account->gaps;
        account->gap_bp += intervals_bp(&coverage->mask.callable, inside);
        if (length_of(gap) <= length_of(account->longest_gap.where)) continue;
        account->longest_gap.contig = stretch->contig;
        account->longest_gap.where = gap;
    }
}

void account_chunk(struct account *account, const struct chunk *chunk,
                   const struct stretch *stretch)
{
    account->chunks++;
    account->contigs += account->contig != stretch->contig;
    account->contig = stretch->contig;
    account->most_pairs = MAX(account->most_pairs, chunk->pair_count);
    for (uint32_t v = 0; v < chunk->variant_count; v++)
        account->variants[chunk->variants[v].status]++;
    if (stretch->site_count) diversity_add(&account->diversity, stretch, chunk->core);
    count_sites(account, chunk, stretch);
    count_unobserved(account, chunk->core, stretch);
}

struct count {
    uint64_t number;
    const char *what;
};

/* One line with the counts that are not zero, if there are any. */
static void report_counts(const char *title, const struct count *counts, size_t size)
{
    char line[512] = "", *end = line;
    for (size_t i = 0; i < size; i++)
        if (counts[i].number)
            end += sprintf(end, "%s%llu %s", end > line ? ", " : "",
                           (unsigned long long)counts[i].number, counts[i].what);
    if (end > line) report_note("%s: %s", title, line);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void report_use(const struct account *account, const struct header *header,
                       const struct loader *loader)
{
    const struct phase *phase = loader->locus->phase;
    report_note("used %llu site%s in %lld bp of %llu contig%s; %zu sample%s, %llu pair%s; "
                "diversity %.3g per bp",
                (unsigned long long)account->sites, plural(account->sites),
                (long long)diversity_bp(&account->diversity, loader),
                (unsigned long long)account->contigs, plural(account->contigs),
                header->samples.count, plural(header->samples.count),
                (unsigned long long)account->most_pairs, plural(account->most_pairs),
                diversity_per_bp(&account->diversity, loader));
    const struct count skipped[] = {{account->variants[VARIANT_MONOMORPHIC], "monomorphic"},
                                    {account->variants[VARIANT_FIXED], "fixed derived"},
                                    {account->variants[VARIANT_NOT_SNP], "not SNPs"},
                                    {account->variants[VARIANT_FILTERED], "failing FILTER"},
                                    {account->variants[VARIANT_MASKED], "masked"}};
    report_counts("skipped alleles", skipped, COUNT_OF(skipped));
    calling_report(&loader->calling);
    const struct count ancestral[] = {{account->polarities[POLARITY_HIGH], "known"},
                                      {account->polarities[POLARITY_LOW], "of low confidence"},
                                      {account->polarities[POLARITY_UNKNOWN], "unknown"}};
    report_counts("ancestral alleles", ancestral, COUNT_OF(ancestral));
    const struct count unobserved[] = {
        {account->missing_calls, "missing calls"},
        {phase ? phase->all_unphased : 0, "unphased heterozygotes (taken as missing)"},
        {(uint64_t)account->masked_bp, "masked bp"},
        {(uint64_t)account->uncalled_bp, "bp around records without calls"},
        {(uint64_t)account->failing_bp, "bp where most SNPs fail FILTER"}};
    report_counts("unobserved", unobserved, COUNT_OF(unobserved));
    if (loader->ahead->most_doubled && loader->ahead->ploidy == PLOIDY_AUTO)
        report_note("up to %u samples are written as diploids but have next to no heterozygotes, "
                    "as inbred lines or males on X do. Each was given one haplotype there; "
                    "--ploidy 2 keeps both",
                    loader->ahead->most_doubled);
    if (account->most_haploid)
        report_note("haploid samples: up to %u, which have no second haplotype there",
                    account->most_haploid);
}

static void report_assumptions(const struct account *account, const struct header *header)
{
    struct interval gap = account->longest_gap.where, run = account->longest_run.where;
    if (account->gaps)
        report_note("%llu gap%s without variants taken as unobserved: %lld bp; the longest is "
                    "%s:%lld-%lld",
                    (unsigned long long)account->gaps, plural(account->gaps),
                    (long long)account->gap_bp, account->longest_gap.contig,
                    (long long)gap.start + 1, (long long)gap.end);
    if (header_haplotypes(header) < FEW_HAPLOTYPES && length_of(run) >= LONG_RUN)
        report_note("%s:%lld-%lld has no variant, and is taken as homozygous: with so few "
                    "haplotypes, only a mask tells that from an assembly gap",
                    account->longest_run.contig, (long long)run.start + 1, (long long)run.end);
    if (account->beyond_map)
        report_note("sites beyond the map: %llu, given their contig's mean rate",
                    (unsigned long long)account->beyond_map);
    if (account->unmapped.list.count)
        report_warning("contigs that the map lacks were given its mean rate: %s",
                       names_in_brief(&account->unmapped).text);
}

void account_report(const struct account *account, const struct header *header,
                    const struct loader *loader)
{
    report_use(account, header, loader);
    report_assumptions(account, header);
}
