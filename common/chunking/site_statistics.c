#include "chunking/site_statistics.h"

#include <stdlib.h>

void site_statistics_init(struct site_statistics *statistics, uint32_t haplotypes)
{
    *statistics = (struct site_statistics){0};
    spectrum_init(&statistics->spectrum, haplotypes);
}

void site_statistics_free(struct site_statistics *statistics)
{
    spectrum_free(&statistics->spectrum);
}

static void add_sharing(struct sharing *sharing, const struct contig_buffer *buffer, uint32_t first,
                        uint32_t end, double share)
{
    struct chunk borrowed = {.knots = buffer->map->knots,
                             .knot_count = buffer->map->count,
                             .sites = buffer->sites + first,
                             .site_count = end - first,
                             .genotypes = buffer->genotypes,
                             .present = NEW(uint8_t, buffer->haplotypes)};
    borrowed.genotypes.starts += first;
    borrowed.genotypes.count = end - first;
    ploidy_present(&buffer->ploidy, borrowed.sites->position, borrowed.present);
    sharing_add(sharing, &borrowed, share);
    free(borrowed.present);
}

void site_statistics_add(struct site_statistics *statistics, const struct contig_buffer *buffer,
                         struct interval where, uint64_t all_sites)
{
    enum { LEAST_SHARING = 50 }; /* sites on a contig */
    uint32_t first = buffer_site_from(buffer, where.start),
             end = buffer_site_from(buffer, where.end);
    if (first >= end) return;
    for (const struct site *site = buffer->sites + first; site < buffer->sites + end; site++) {
        spectrum_add(&statistics->spectrum, site->count, site->called);
        if (site->polarity)
            unfolded_add(&statistics->unfolded[site->polarity - POLARITY_LOW], site);
    }
    statistics->sites += end - first;
    statistics->spectrum.morgans +=
        contig_map_morgans(buffer->map, buffer->sites[end - 1].position) -
        contig_map_morgans(buffer->map, buffer->sites[first].position);
    if (all_sites && end - first >= LEAST_SHARING)
        add_sharing(&statistics->sharing, buffer, first, end, (end - first) / (double)all_sites);
}
