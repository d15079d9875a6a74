/* Arrays lack rare alleles, but so does filtered sequence; and their sites are sparse, but so are a
 * tiny population's. What sequence cannot show, whatever its Ne, is far more recombination from
 * site to site than its rates of recombination and mutation allow. */
#include "popgen/thinned.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "popgen/gametes.h"
#include "popgen/history.h"
#include "popgen/limits.h"

enum { LEAST_SNPS = 100, SPARSE_BP = 700, LEAST_HAPLOTYPES = 8, FEW_HAPLOTYPES = 24 };
/* The share of neighbours that have recombined in sequence is at most about the first, plus the
 * second for each unit of rec / mu. */
static const double RECOMBINED_AT_LEAST = 0.0075, RECOMBINED_PER_RATIO = 0.0375;
static const double SHORTEST_MORGANS = 1e-10;

static int32_t count_of(const uint64_t *a, const uint64_t *b)
{
    uint64_t both[SKETCH_WORDS];
    for (size_t w = 0; w < SKETCH_WORDS; w++) both[w] = a[w] & b[w];
    return (int32_t)bits_count(both, SKETCH_WORDS);
}

/* Are all four gametes there, too often to be errors? Samples that are heterozygous at both sites
 * are left out, so that phase plays no part. */
static bool have_recombined(const struct sketch *first, const struct sketch *second)
{
    uint64_t sure[SKETCH_WORDS], with_first[SKETCH_WORDS];
    for (size_t w = 0; w < SKETCH_WORDS; w++) {
        uint64_t a = first->carriers[w], b = second->carriers[w];
        uint64_t called = first->called[w] & second->called[w];
        uint64_t unsure = (a ^ a << 1) & (b ^ b << 1) & called & called << 1 & SECOND_COPIES;
        sure[w] = called & ~(unsure | unsure >> 1);
        with_first[w] = sure[w] & a;
    }
    int32_t all = count_of(sure, sure);
    return gametes_rarest(gametes_of(count_of(with_first, second->carriers),
                                     count_of(with_first, sure), count_of(sure, second->carriers),
                                     all)) > all / 100;
}

static uint64_t mates_of(uint64_t word)
{
    return (word & SECOND_COPIES) >> 1 | (word << 1 & SECOND_COPIES);
}

/* The covariance of two sites' genotypes, times the square of the number of samples. */
static double covariance(const uint64_t *a, const uint64_t *b, const uint64_t *called,
                         double samples)
{
    uint64_t own[SKETCH_WORDS], mates[SKETCH_WORDS];
    for (size_t w = 0; w < SKETCH_WORDS; w++)
        own[w] = a[w] & called[w], mates[w] = mates_of(own[w]);
    return samples * (count_of(own, b) + count_of(mates, b)) -
           (double)count_of(own, own) * count_of(b, called);
}

static void correlate(struct linked_snps *linked, const struct sketch *a, const struct sketch *b,
                      double morgans)
{
    uint64_t called[SKETCH_WORDS], firsts[SKETCH_WORDS];
    for (size_t w = 0; w < SKETCH_WORDS; w++)
        called[w] = a->called[w] & b->called[w], firsts[w] = called[w] & ~SECOND_COPIES;
    double samples = count_of(firsts, firsts);
    double spread = covariance(a->carriers, a->carriers, called, samples) *
                    covariance(b->carriers, b->carriers, called, samples);
    if (samples < 3 || spread <= 0) return;
    double shared = covariance(a->carriers, b->carriers, called, samples),
           noise = 1 / (samples - 1);
    size_t bin = (size_t)fmin(2 * log2(1 + morgans / SHORTEST_MORGANS), DISTANCE_BINS - 1);
    linked->by_distance[bin].pairs++;
    linked->by_distance[bin].correlation += (shared * shared / spread - noise) / (1 - noise);
}

void linked_snps_add(struct linked_snps *linked, const struct sketch *sketch, double morgans)
{
    int32_t carriers = count_of(sketch->carriers, sketch->called);
    int32_t called = count_of(sketch->called, sketch->called);
    linked->haplotypes = MAX(linked->haplotypes, (uint32_t)called);
    if (carriers && carriers < called) {
        linked->segregating++;
        linked->differences += 2.0 * carriers * (called - carriers) / (called * (called - 1));
    }
    if (MIN(carriers, called - carriers) < MAX(2, called / 10)) return;
    if (linked->run) {
        linked->tested++;
        linked->recombined +=
            have_recombined(&linked->recent[(linked->run - 1) % LINKED_REACH].sketch, sketch);
    }
    uint64_t lag = (uint64_t)1 << linked->run % LINKED_LAGS;
    size_t earlier = (linked->run - lag) % LINKED_REACH, here = linked->run % LINKED_REACH;
    if (lag <= linked->run++)
        correlate(linked, &linked->recent[earlier].sketch, sketch,
                  morgans - linked->recent[earlier].morgans);
    linked->recent[here].sketch = *sketch;
    linked->recent[here].morgans = morgans;
}

double linked_snps_excess(const struct linked_snps *linked, uint64_t snps, int64_t bp,
                          double rec_over_mu)
{
    if (snps < LEAST_SNPS || linked->haplotypes < LEAST_HAPLOTYPES || !linked->tested ||
        (uint64_t)bp / snps <= SPARSE_BP)
        return 0;
    double recombined = (double)linked->recombined;
    double share = (recombined - 2 * sqrt(recombined)) / (double)linked->tested;
    /* Few haplotypes show less of the recombination that there was. */
    double seen = sqrt(fmin((double)linked->haplotypes / FEW_HAPLOTYPES, 1));
    /* A population that has grown recombines more for its diversity, and shows it by its rare
     * alleles. This is Tajima's θ over Watterson's. */
    double harmonic = log(linked->haplotypes) + 0.5772;
    double commonness = fmin(linked->differences * harmonic / (double)linked->segregating, 1.5);
    return commonness * share / (seen * (RECOMBINED_AT_LEAST + RECOMBINED_PER_RATIO * rec_over_mu));
}

/* Between common alleles, r² falls about as 1 / (1 + ρ), from well under 1 where ρ is 0, since the
 * two need not be on one branch. */
double linked_snps_ne(const struct linked_snps *linked)
{
    const double unbroken = 0.5, scale = 4;
    double low = 1, high = 1e9, pairs = 0;
    for (int round = 0; round < 40; round++) {
        double ne = sqrt(low * high), excess = 0;
        pairs = 0;
        for (int b = 0; b < DISTANCE_BINS; b++) {
            double rho = population_scaled(ne, SHORTEST_MORGANS * (exp2((b + 0.5) / 2) - 1));
            excess += linked->by_distance[b].correlation -
                      linked->by_distance[b].pairs * unbroken / (1 + rho / scale);
            pairs += linked->by_distance[b].pairs;
        }
        *(excess > 0 ? &high : &low) = ne;
    }
    return pairs >= LEAST_SNPS / 4.0 && low > 2 && high < 1e8 ? LINKAGE_NE_FACTOR * low : 0;
}

bool chunk_looks_thinned(const struct header *header, const struct chunk *chunk)
{
    if (header->design != DESIGN_UNKNOWN || !chunk->site_count)
        return header->design == DESIGN_ARRAY;
    size_t words = chunk->genotypes.words;
    struct linked_snps *linked = NEW(struct linked_snps, 1);
    uint64_t *row = NEW(uint64_t, 2 * (words + SKETCH_WORDS)),
             *missing = row + words + SKETCH_WORDS;
    struct sketch sketch, present = {0};
    for (size_t h = 0; h < MIN(header_haplotypes(header), 64 * SKETCH_WORDS); h++)
        if (chunk->present[h]) bits_set(present.called, h);
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        genotypes_copy_rows(&chunk->genotypes, s, row, missing);
        memcpy(sketch.carriers, row, sizeof sketch.carriers);
        for (size_t w = 0; w < SKETCH_WORDS; w++)
            sketch.called[w] = present.called[w] & ~missing[w];
        linked_snps_add(linked, &sketch, 0);
    }
    int64_t bp = chunk_callable_bp(chunk, WHOLE_CONTIG);
    double morgans = chunk_morgans(chunk, chunk->sites[chunk->site_count - 1].position) -
                     chunk_morgans(chunk, chunk->sites[0].position);
    double excess =
        linked_snps_excess(linked, chunk->site_count, bp, morgans / (header->mu * (double)bp));
    FREE_ALL(linked, row);
    return excess > THINNED_EXCESS;
}
