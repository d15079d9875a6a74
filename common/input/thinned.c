#include "input/thinned.h"

enum { LEAST_SITES = 200, LEAST_HAPLOTYPES = 8 };

/* Rare alleles, against what a population of constant size has. Sparse sites and a moderate lack
 * condemn data together; dense sites need a lack that no history or single genealogy explains. */
static const double SPARSE_BP = 1000, SPARSE_LACK = 0.55, DENSE_LACK = 0.1;

/* Of the segregating sites among n haplotypes, the share with a minor count up to `rare`. */
static double neutral_share(uint32_t n, uint32_t rare)
{
    double part = 0, all = 0;
    for (uint32_t k = 1; k < n; k++) {
        all += 1.0 / k;
        if (MIN(k, n - k) <= rare) part += 1.0 / k;
    }
    return part / all;
}

bool chunk_looks_thinned(const struct header *header, const struct chunk *chunk)
{
    uint32_t n = 0, rare_sites = 0;
    for (uint32_t h = 0; h < header_haplotypes(header); h++) n += chunk->present[h];
    if (chunk->site_count < LEAST_SITES || n < LEAST_HAPLOTYPES) return false;
    uint32_t rare = MAX(1, n / 50);
    for (const struct site *site = chunk->sites; site < chunk->sites + chunk->site_count; site++)
        rare_sites += MIN(site->count, site->called - site->count) <= rare;
    double sites = chunk->site_count;
    double spacing = (double)chunk_callable_bp(chunk, (struct interval){0, MOST_POSITION}) / sites;
    return rare_sites / sites / neutral_share(n, rare) <
           (spacing > SPARSE_BP ? SPARSE_LACK : DENSE_LACK);
}
