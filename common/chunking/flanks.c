#include "chunking/flanks.h"

#include <math.h>

#include "chunking/evidence/gaps.h"
#include "chunking/locus.h"
#include "popgen/history.h"

/* In units of 4·Ne·Morgans. Two haplotypes that coalesce in a hundredth of the usual time, as under
 * a sweep, recombine about five times in this distance. A short region is all near its ends, so its
 * flanks are longer. */
static const double FLANK_REACH = 500, LOOKUP_FACTOR = 3;
static const double MOST_GENOTYPE_BYTES = 256e6;
enum { LEAST_CORE = 512 };

struct flank_rule flank_rule_for(double ne, uint32_t haplotypes, bool dosages, bool sparse)
{
    double site_bytes = haplotypes * (dosages + 0.125 / (sparse ? 5 : 1));
    double affordable = fmax(MOST_GENOTYPE_BYTES / 3 / site_bytes, LEAST_CORE);
    return (struct flank_rule){(uint32_t)fmin(affordable, MOST_CORE),
                               ne > 0 ? FLANK_REACH / population_scaled(ne, 1) : INFINITY};
}

double flank_morgans(const struct flank_rule *rule, bool lookup)
{
    return rule->morgans * (lookup ? LOOKUP_FACTOR : 1);
}

uint32_t flank_most_needed(const struct flank_rule *rule)
{
    return rule->most_sites + MOST_SITES_AT_POSITION + GAP_CONTEXT;
}

/* How many sites the flank takes, going by `step` from the site `nearest`; more than `available` if
 * those are too few. */
static uint32_t flank_size(const struct flank_rule *rule, const struct contig_buffer *buffer,
                           int64_t position, int64_t nearest, int step, uint32_t available)
{
    uint32_t low = MIN(LEAST_FLANK, rule->most_sites), high = MIN(rule->most_sites, available + 1);
    if (isinf(rule->morgans)) return rule->most_sites;
    double origin = contig_map_morgans(buffer->map, position);
    double reach = flank_morgans(rule, buffer->has_regions && !buffer->aligned);
    while (low < high) {
        uint32_t size = low + (high - low) / 2;
        int64_t edge = buffer->sites[nearest + step * ((int64_t)size - 1)].position;
        if (fabs(contig_map_morgans(buffer->map, edge) - origin) < reach)
            low = size + 1;
        else
            high = size;
    }
    return low;
}

bool flank_left(const struct flank_rule *rule, const struct contig_buffer *buffer, int64_t position,
                uint32_t *first)
{
    uint32_t available = buffer_site_from(buffer, position);
    uint32_t size = flank_size(rule, buffer, position, (int64_t)available - 1, -1, available);
    *first =
        size < available ? buffer_site_from(buffer, buffer->sites[available - size].position) : 0;
    return *first >= GAP_CONTEXT;
}

bool flank_right(const struct flank_rule *rule, const struct contig_buffer *buffer,
                 int64_t position, uint32_t *end)
{
    uint32_t nearest = buffer_site_from(buffer, position), available = buffer->site_count - nearest;
    uint32_t size = flank_size(rule, buffer, position, nearest, 1, available);
    *end = size < available
               ? buffer_site_from(buffer, buffer->sites[nearest + size - 1].position + 1)
               : buffer->site_count;
    return buffer->site_count - *end >= GAP_CONTEXT;
}
