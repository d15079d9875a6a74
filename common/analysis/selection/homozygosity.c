/* The positional Burrows-Wheeler transform (Durbin 2014) sorts the haplotypes so that a pair's
 * match is the shortest among the neighbours between the two. */
#include "analysis/selection/homozygosity.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_HAPLOTYPES = 192, COMMON_ONE_IN = 20 };

struct markers {
    uint32_t haplotypes, count;
    uint8_t *alleles; /* by marker and haplotype */
    double *rho;
};

/* Each haplotype has matched the one before it since the marker `start`, counted along the pass. */
struct order {
    uint32_t haplotype[MOST_HAPLOTYPES], start[MOST_HAPLOTYPES];
};

static uint32_t choose_haplotypes(const struct columns *columns, uint32_t chosen[MOST_HAPLOTYPES])
{
    uint32_t count = 0;
    uint64_t passed = 0;
    for (size_t w = 0; w < columns->words; w++) EACH_BIT(h, columns->everyone[w], w)
        {
            if (passed++ * MOST_HAPLOTYPES >= (uint64_t)count * columns->present)
                chosen[count++] = (uint32_t)h;
        }
    return count;
}

static struct markers find_markers(const struct columns *columns, uint32_t *marker_of)
{
    const struct genotypes *genotypes = columns->genotypes;
    uint32_t chosen[MOST_HAPLOTYPES], n = choose_haplotypes(columns, chosen);
    struct markers markers = {n, 0, NEW(uint8_t, (size_t)genotypes_rows(genotypes) * n),
                              NEW(double, genotypes_rows(genotypes))};
    for (uint32_t s = 0; s < genotypes->count; s++) {
        const struct site *site = &columns->sites[s];
        const uint64_t *row = genotypes_allele(genotypes, s).row;
        marker_of[s] = NO_INDEX;
        if (!row ||
            (uint64_t)COMMON_ONE_IN * MIN(site->count, site->called - site->count) < site->called)
            continue;
        uint8_t *alleles = markers.alleles + (size_t)markers.count * n;
        uint32_t carriers = 0;
        for (uint32_t i = 0; i < n; i++) carriers += alleles[i] = bit_at(row, chosen[i]);
        if (MIN(carriers, n - carriers) < 2) continue;
        markers.rho[markers.count] = columns->places[s].rho;
        marker_of[s] = markers.count++;
    }
    return markers;
}

/* Sort by the allele at marker `k` of the pass. Returns how many haplotypes lack it. */
static uint32_t sort_by(struct order *to, const struct order *from, const uint8_t *alleles,
                        uint32_t count, uint32_t k)
{
    uint32_t lacking = count;
    for (uint32_t i = 0; i < count; i++) lacking -= alleles[i];
    uint32_t without = 0, with = lacking, since_without = k, since_with = k;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t has = -(uint32_t)alleles[from->haplotype[i]], at = (with & has) | (without & ~has);
        since_without = MAX(since_without, from->start[i]);
        since_with = MAX(since_with, from->start[i]);
        to->haplotype[at] = from->haplotype[i];
        to->start[at] = (since_with & has) | (since_without & ~has);
        with -= has, without -= ~has;
        since_with &= ~has, since_without &= has;
    }
    return lacking;
}

/* Over the pairs among `count` neighbours, at marker `k` of a pass whose markers lie at `rho`. */
static lengths mean_match(const uint32_t *start, uint32_t count, const double *rho, uint32_t k)
{
    struct {
        lengths sum; /* of the matches of one haplotype with all those before it */
        uint32_t start, at;
    } stack[MOST_HAPLOTYPES], *top = stack;
    lengths total = top->sum = (lengths){0};
    top->start = UINT32_MAX, top->at = 0;
    for (uint32_t i = 1; i < count; i++) {
        while (top->start <= start[i]) top--;
        float far = (float)fabs(rho[k] - rho[start[i] - (start[i] > 0)]);
        float alleles = (float)(k + 1 - start[i]);
        lengths own = {far, alleles, sqrtf(far), sqrtf(alleles)};
        total += top[1].sum = top->sum + own * (float)(i - top->at);
        top++;
        top->start = start[i], top->at = i;
    }
    return total * (2.0F / (float)(count * (count - 1)));
}

static void add_pass(lengths (*means)[2], const struct markers *markers, bool backward)
{
    uint32_t n = markers->haplotypes;
    struct order orders[2] = {0};
    double *rho = NEW(double, markers->count);
    for (uint32_t i = 0; i < n; i++) orders[0].haplotype[i] = i;
    for (uint32_t k = 0; k < markers->count; k++) {
        size_t marker = backward ? markers->count - 1 - k : k;
        struct order *sorted = &orders[(k + 1) % 2];
        uint32_t lacking = sort_by(sorted, &orders[k % 2], markers->alleles + marker * n, n, k + 1);
        rho[k] = markers->rho[marker];
        means[marker][0] += mean_match(sorted->start, lacking, rho, k);
        means[marker][1] += mean_match(sorted->start + lacking, n - lacking, rho, k);
    }
    free(rho);
}

struct homozygosity homozygosity_of(const struct columns *columns)
{
    uint32_t *marker_of = NEW(uint32_t, columns->genotypes->count);
    struct markers markers = find_markers(columns, marker_of);
    lengths(*means)[2] = xcalloc(markers.count, sizeof *means);
    add_pass(means, &markers, false);
    add_pass(means, &markers, true);
    FREE_ALL(markers.alleles, markers.rho);
    return (struct homozygosity){marker_of, means};
}

void homozygosity_free(struct homozygosity *homozygosity)
{
    FREE_ALL(homozygosity->marker_of, homozygosity->means);
}
