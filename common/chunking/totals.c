#include "chunking/totals.h"

#include <stdio.h>

/* So few haplotypes can be alike for megabases, as long as an assembly gap. */
enum { FEW_HAPLOTYPES = 6, LONG_RUN = 1000000 };

void totals_free(struct totals *totals)
{
    names_free(&totals->unmapped);
}

static int64_t length_of(struct interval interval)
{
    return interval.end - interval.start;
}

static void count_sites(struct totals *totals, const struct chunk *chunk,
                        const struct contig_buffer *buffer)
{
    uint32_t present = 0, haploid = 0;
    for (uint32_t h = 0; h < buffer->haplotypes; h += 2) {
        present += chunk->present[h] + chunk->present[h + 1];
        haploid += chunk->present[h] && !chunk->present[h + 1];
    }
    totals->most_haploid = MAX(totals->most_haploid, haploid);
    struct interval covered = buffer->map->covered;
    uint32_t s = FIRST_FROM(chunk->sites, chunk->site_count, chunk->core.start);
    for (; s < chunk->site_count && chunk->sites[s].position < chunk->core.end; s++) {
        const struct site *site = &chunk->sites[s];
        totals->sites++;
        totals->polarities[site->polarity]++;
        totals->calls += present;
        totals->missing_calls += present - MIN(site->called, present);
        totals->beyond_map +=
            covered.end && (site->position < covered.start || site->position >= covered.end);
        struct interval run = {s ? site[-1].position + 1 : site->position, site->position};
        if (length_of(run) > length_of(totals->longest_run.where) &&
            chunk_callable_bp(chunk, run) == length_of(run)) {
            totals->longest_run.contig = buffer->contig;
            totals->longest_run.where = run;
        }
    }
}

static void count_unobserved(struct totals *totals, struct interval core,
                             const struct contig_buffer *buffer)
{
    const struct coverage *coverage = &buffer->coverage;
    const struct intervals *gaps = &coverage->gaps.empty;
    core = interval_overlap(core, buffer_extent(buffer));
    if (core.start >= core.end) return;
    totals->masked_bp += length_of(core) - intervals_bp(&coverage->mask.callable, core);
    totals->uncalled_bp += intervals_bp(&coverage->uncalled, core);
    totals->failing_bp += intervals_bp(&coverage->gaps.failing, core);
    for (uint32_t i = 0; i < gaps->count; i++) {
        struct interval gap = gaps->items[i], inside = interval_overlap(gap, core);
        if (inside.start >= inside.end) continue;
        totals->gaps += gap.start >= core.start || !totals->gaps;
        totals->gap_bp += intervals_bp(&coverage->mask.callable, inside);
        if (length_of(gap) <= length_of(totals->longest_gap.where)) continue;
        totals->longest_gap.contig = buffer->contig;
        totals->longest_gap.where = gap;
    }
}

void totals_add(struct totals *totals, const struct chunk *chunk,
                const struct contig_buffer *buffer)
{
    totals->chunks++;
    totals->contigs += totals->contig != buffer->contig;
    totals->contig = buffer->contig;
    totals->most_pairs = MAX(totals->most_pairs, chunk->pair_count);
    for (uint32_t v = 0; v < chunk->variant_count; v++)
        totals->variants[chunk->variants[v].status]++;
    if (buffer->site_count) diversity_add(&totals->diversity, buffer, chunk->core);
    count_sites(totals, chunk, buffer);
    count_unobserved(totals, chunk->core, buffer);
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

static void report_use(const struct totals *totals, const struct header *header,
                       const struct loader *loader)
{
    const struct phase *phase = loader->locus->phase;
    report_note("used %llu site%s in %lld bp of %llu contig%s; %zu sample%s, %llu pair%s; "
                "diversity %.3g per bp",
                (unsigned long long)totals->sites, plural(totals->sites),
                (long long)diversity_bp(&totals->diversity, loader),
                (unsigned long long)totals->contigs, plural(totals->contigs), header->samples.count,
                plural(header->samples.count), (unsigned long long)totals->most_pairs,
                plural(totals->most_pairs), diversity_per_bp(&totals->diversity, loader));
    const struct count skipped[] = {{totals->variants[VARIANT_MONOMORPHIC], "monomorphic"},
                                    {totals->variants[VARIANT_FIXED], "fixed derived"},
                                    {totals->variants[VARIANT_NOT_SNP], "not SNPs"},
                                    {totals->variants[VARIANT_FILTERED], "failing FILTER"},
                                    {totals->variants[VARIANT_MASKED], "masked"}};
    report_counts("skipped alleles", skipped, COUNT_OF(skipped));
    calling_report(&loader->calling);
    const struct count ancestral[] = {{totals->polarities[POLARITY_HIGH], "known"},
                                      {totals->polarities[POLARITY_LOW], "of low confidence"},
                                      {totals->polarities[POLARITY_UNKNOWN], "unknown"}};
    report_counts("ancestral alleles", ancestral, COUNT_OF(ancestral));
    const struct count unobserved[] = {
        {totals->missing_calls, "missing calls"},
        {phase ? phase->all_unphased : 0, "unphased heterozygotes (taken as missing)"},
        {(uint64_t)totals->masked_bp, "masked bp"},
        {(uint64_t)totals->uncalled_bp, "bp around records without calls"},
        {(uint64_t)totals->failing_bp, "bp where most SNPs fail FILTER"}};
    report_counts("unobserved", unobserved, COUNT_OF(unobserved));
    if (loader->ahead->most_doubled && loader->ahead->ploidy == PLOIDY_AUTO)
        report_note("up to %u samples are written as diploids but have next to no heterozygotes, "
                    "as inbred lines or males on X do. Each was given one haplotype there; "
                    "--ploidy 2 keeps both",
                    loader->ahead->most_doubled);
    if (totals->most_haploid)
        report_note("haploid samples: up to %u, which have no second haplotype there",
                    totals->most_haploid);
}

static void report_assumptions(const struct totals *totals, const struct header *header)
{
    struct interval gap = totals->longest_gap.where, run = totals->longest_run.where;
    if (totals->gaps)
        report_note("%llu gap%s without variants taken as unobserved: %lld bp; the longest is "
                    "%s:%lld-%lld",
                    (unsigned long long)totals->gaps, plural(totals->gaps),
                    (long long)totals->gap_bp, totals->longest_gap.contig, (long long)gap.start + 1,
                    (long long)gap.end);
    if (header_haplotypes(header) < FEW_HAPLOTYPES && length_of(run) >= LONG_RUN)
        report_note("%s:%lld-%lld has no variant, and is taken as homozygous: with so few "
                    "haplotypes, only a mask tells that from an assembly gap",
                    totals->longest_run.contig, (long long)run.start + 1, (long long)run.end);
    if (totals->beyond_map)
        report_note("sites beyond the map: %llu, given their contig's mean rate",
                    (unsigned long long)totals->beyond_map);
    if (totals->unmapped.list.count)
        report_warning("contigs that a map lacks were given its mean rate: %s",
                       names_in_brief(&totals->unmapped).text);
}

void totals_report(const struct totals *totals, const struct header *header,
                   const struct loader *loader)
{
    report_use(totals, header, loader);
    report_assumptions(totals, header);
}
