/* Most arrays lack rare alleles, but so does a population that has just shrunk; and their sites are
 * sparse, but so are a tiny population's. What sequence cannot show, whatever its Ne, is far more
 * recombination from site to site than its rates of recombination and mutation allow. The limits
 * lie between what real arrays and the random populations of coalpipe-simulate show. */
#include "popgen/thinned.h"

#include <math.h>

#include "base/bits.h"
#include "popgen/columns.h"

enum { LEAST_SITES = 100, LEAST_FILTERED_SITES = 500, SPARSE_BP = 1000 };
enum { LEAST_HAPLOTYPES = 8, FEW_HAPLOTYPES = 24 };

/* Rare alleles, against what a population of constant size has. */
static const double FILTERED = 0.04, SCARCE = 0.55;
/* The most neighbours that may have recombined, as a share, for each unit of rec / mu. It is
 * halved where rare alleles are scarce, and for few haplotypes, which show less recombination. */
static const double RECOMBINED_AT_LEAST = 0.015, RECOMBINED_PER_RATIO = 0.075;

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

static uint32_t minor_count(const struct site *site)
{
    return MIN(site->count, site->called - site->count);
}

static double rare_against_neutral(const struct chunk *chunk, uint32_t present)
{
    uint32_t rare = MAX(1, present / 50), rare_sites = 0;
    for (uint32_t s = 0; s < chunk->site_count; s++)
        rare_sites += minor_count(&chunk->sites[s]) <= rare;
    return (double)rare_sites / chunk->site_count / neutral_share(present, rare);
}

/* Are all four gametes of two sites there, too often to be errors? Samples that are heterozygous
 * at both are left out, so that phase plays no part. */
static bool have_recombined(const struct columns *columns, size_t first, size_t second)
{
    uint32_t gametes[4] = {0};
    size_t words = columns->words;
    for (size_t w = 0; w < words; w++) {
        uint64_t a = columns->carriers[first * words + w],
                 b = columns->carriers[second * words + w];
        uint64_t unsure = (a ^ a << 1) & (b ^ b << 1) & SECOND_COPIES & columns->everyone[w];
        uint64_t sure = columns->everyone[w] & ~(unsure | unsure >> 1);
        if (columns->missing)
            sure &= ~(columns->missing[first * words + w] | columns->missing[second * words + w]);
        const uint64_t holders[4] = {sure & a & b, sure & a & ~b, sure & ~a & b, sure & ~a & ~b};
        for (int i = 0; i < 4; i++) gametes[i] += bits_count(&holders[i], 1);
    }
    return MIN(MIN(gametes[0], gametes[1]), MIN(gametes[2], gametes[3])) > columns->present / 100;
}

/* A low estimate of the share of common sites that have recombined with the common site before. */
static double share_recombined(const struct header *header, const struct chunk *chunk)
{
    struct columns columns = {0};
    columns_init(&columns, header, chunk);
    uint32_t last = NO_INDEX, tested = 0, recombined = 0;
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        if (minor_count(&chunk->sites[s]) < MAX(2, columns.present / 10)) continue;
        tested += last != NO_INDEX;
        recombined += last != NO_INDEX && have_recombined(&columns, last, s);
        last = s;
    }
    columns_free(&columns);
    return tested ? (recombined - 2 * sqrt(recombined)) / tested : 0;
}

bool chunk_looks_thinned(const struct header *header, const struct chunk *chunk)
{
    uint32_t present = 0, sites = chunk->site_count;
    for (uint32_t h = 0; h < header_haplotypes(header); h++) present += chunk->present[h];
    if (sites < LEAST_SITES || present < LEAST_HAPLOTYPES) return false;
    double rare = rare_against_neutral(chunk, present);
    if (rare < FILTERED && sites >= LEAST_FILTERED_SITES) return true;
    int64_t bp = chunk_callable_bp(chunk, WHOLE_CONTIG);
    if (bp / sites <= SPARSE_BP) return false;
    double morgans = chunk_morgans(chunk, chunk->sites[sites - 1].position) -
                     chunk_morgans(chunk, chunk->sites[0].position);
    double limit = RECOMBINED_AT_LEAST + RECOMBINED_PER_RATIO * morgans / (header->mu * (double)bp);
    return share_recombined(header, chunk) >
           (rare < SCARCE || present < FEW_HAPLOTYPES ? limit / 2 : limit);
}
