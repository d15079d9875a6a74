#include "chunking/first_sites.h"

#include <math.h>

/* Data that start before a map may well reach it later. */
static bool may_overlap(const struct contig_map *map, const struct contig_buffer *buffer)
{
    return map && map->covered.end > buffer->span.start &&
           (!buffer->ended || map->covered.start < buffer->span.end);
}

/* A small region is previewed with the least flanks, which are there with or without an index. */
int first_sites_add(struct first_sites *preview, struct loader *loader,
                    struct contig_buffer *buffer)
{
    uint32_t margin = MIN(LEAST_FLANK, loader->rule->most_sites);
    uint32_t first = buffer_site_from(buffer, buffer->cut);
    first -= MIN(first, margin);
    uint32_t end = first + preview->sites_left;
    if (loader_fill(loader, buffer, end + GAP_CONTEXT) < 0) return -1;
    int64_t last_wanted = buffer->targets.items[buffer->targets.count - 1].end;
    end = MIN(MIN(end, buffer->site_count), buffer_site_from(buffer, last_wanted) + margin);
    preview->sites_left = buffer->ended ? preview->sites_left - (end - first) : 0;
    buffer->previewed = buffer->site_count ? buffer_reach(buffer, first, end) : WHOLE_CONTIG;
    diversity_add(&preview->diversity, buffer, buffer->previewed);
    preview->lists_bases |= buffer->coverage.listed.end > 0;
    if (first == end) return 0;
    preview->sites += end - first;
    for (uint32_t s = first; s < end; s++) preview->called += buffer->sites[s].called;
    preview->on_map |= may_overlap(buffer->map, buffer);
    preview->on_mu_map |= may_overlap(buffer->mutability, buffer);
    return 0;
}

void first_sites_describe(const struct first_sites *preview, const struct contig_buffer *first,
                          struct site_statistics *statistics)
{
    double called = preview->sites ? preview->called / (double)preview->sites : 2;
    site_statistics_init(statistics, (uint32_t)lround(called));
    for (const struct contig_buffer *buffer = first; buffer; buffer = buffer->next)
        site_statistics_add(statistics, buffer, buffer->previewed, preview->sites);
}

int refuse_without_sites(const struct loader *loader, const struct contig_buffer *first)
{
    const char *name = loader->file->name;
    uint64_t statuses[VARIANT_STATUSES] = {0};
    uint32_t most_called = 0;
    for (const struct contig_buffer *buffer = first; buffer; buffer = buffer->next)
        for (uint32_t v = 0; v < buffer->variant_count; v++) {
            statuses[buffer->variants[v].status]++;
            most_called = MAX(most_called, buffer->variants[v].called);
        }
    if (!first) return fail("%s is empty: it has a header but no records", name);
    if (first->variant_count && most_called == 0 && !loader->masks->count)
        return fail("%s has no genotypes: no record has a GT call for the chosen samples", name);
    if (most_called == 1) return fail("%s has only one haplotype, and a pair needs two", name);
    return fail("%s has no heterozygous site: no usable SNP varies among the chosen samples (%llu "
                "alleles are monomorphic, %llu not SNPs, %llu failing FILTER, %llu masked)",
                name, (unsigned long long)statuses[VARIANT_MONOMORPHIC] + statuses[VARIANT_FIXED],
                (unsigned long long)statuses[VARIANT_NOT_SNP],
                (unsigned long long)statuses[VARIANT_FILTERED],
                (unsigned long long)statuses[VARIANT_MASKED]);
}

int refuse_map(const struct genetic_map *map, const char *contig)
{
    const struct contig_map *found = genetic_map_find(map, contig);
    if (!found)
        return fail("the map %s (%s) has no overlap with the variants, which start on %s: give the "
                    "map of that contig, or choose another with -r",
                    map->name, names_in_brief(&map->contigs).text, contig);
    return fail("the map %s has no overlap with the variants: on %s it covers only %lld to %lld. "
                "Give a map of these positions, on the same assembly",
                map->name, contig, (long long)found->covered.start + 1,
                (long long)found->covered.end);
}
