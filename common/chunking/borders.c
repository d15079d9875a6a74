#include "chunking/borders.h"

#include <math.h>

/* Closer borders leave more chunks part full; farther ones make a region read more for nothing. */
enum { CHUNKS_APART = 4 };
/* The last 1/32 of the way to a border must hold a quarter of the sites that are due there. */
enum { APPROACH = 32, SPARSEST = 4, LOOKUP = 256 };

struct border_rule border_rule_for(double theta, uint32_t haplotypes, uint32_t core_sites)
{
    if (theta == 0) return (struct border_rule){0};
    double sites_per_bp = 0;
    for (uint32_t k = 1; k < haplotypes; k++) sites_per_bp += theta / k;
    double spacing = fmin(ceil(CHUNKS_APART * core_sites / sites_per_bp), (double)MOST_POSITION);
    return (struct border_rule){(int64_t)spacing,
                                1 + CHUNKS_APART * core_sites / APPROACH / SPARSEST};
}

bool is_border(const struct border_rule *rule, const struct contig_buffer *buffer, int64_t position)
{
    uint32_t after = buffer_site_from(buffer, position);
    return after < buffer->site_count && after >= rule->least_sites &&
           buffer->sites[after - rule->least_sites].position >= position - rule->spacing / APPROACH;
}

int64_t border_after(const struct border_rule *rule, const struct contig_buffer *buffer,
                     int64_t position)
{
    for (;;) {
        position += rule->spacing - position % rule->spacing;
        if (position >= buffer->span.end) return MOST_POSITION;
        if (is_border(rule, buffer, position)) return position;
        position = buffer->sites[buffer_site_from(buffer, position)].position;
    }
}

bool is_lookup(const struct border_rule *rule, const struct intervals *targets)
{
    return intervals_bp(targets, WHOLE_CONTIG) < rule->spacing / LOOKUP;
}
