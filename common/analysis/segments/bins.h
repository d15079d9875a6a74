/* The genome in bins of equal length in crossovers plus mutations, and the haplotypes' alleles in
 * each. Bins depend only on absolute positions, so all chunks and regions agree on them. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_BINS_H
#define COALPIPE_ANALYSIS_SEGMENTS_BINS_H

#include "analysis/segments/criteria.h"
#include "analysis/segments/rates.h"

/* A block is up to BLOCK_BINS bins. Seeds need SEED_REACH bins on either side of a core. */
enum { BLOCK_BINS = 8, SEED_REACH = 28, WHOLLY_OBSERVED = UINT8_MAX };

/* Sequence that is not callable at all is in no bin. */
struct bin {
    struct interval where;
    double start_morgans, end_morgans;
    float exposure[CLASSES]; /* mutations expected on one lineage in a generation */
    uint32_t region;         /* differs between bins that are not of one unbroken run of chunks */
    uint8_t distance;        /* from the bin before, as a level of the model's transitions */
    bool starts_region, starts_block;
};

/* A haplotype's minor alleles in one bin. A class with over 32 has several to a bit, which then
 * holds their parity. That loses count only of differences that are too many for relatives. */
struct alleles {
    uint32_t bits[CLASSES];
};

/* Zeroed is empty. Haplotype h in bin b is at [h * capacity + b]. */
struct binned {
    struct bin *bins;
    size_t count, capacity;
    uint32_t haplotypes;
    uint32_t first_telling; /* from this class on, alleles tell relatives from other pairs */
    struct alleles *carried;
    struct alleles *missing; /* these two are NULL if all is observed */
    uint8_t *observed;       /* the share of the bin, out of WHOLLY_OBSERVED */
};

/* The length that bins and seeds are scaled to: the least that is wanted, within limits. */
double typical_morgans(const struct segment_criteria *criteria);

/* The bins of a chunk's core and of SEED_REACH more on each side, where it has them. Returns 0, or
 * -1 after reporting that they are too many. */
int binned_init(struct binned *binned, const struct header *header, const struct chunk *chunk,
                const struct segment_criteria *criteria, const struct class_rates *rates);
void binned_free(struct binned *binned);

void binned_append(struct binned *to, const struct binned *from, size_t first, size_t end);
void binned_drop_first(struct binned *binned, size_t count);

/* The index of the first bin that starts at or after `position`, in bins of one contig. */
static inline size_t binned_from(const struct binned *binned, int64_t position)
{
    return FIRST_FROM(binned->bins, (uint32_t)binned->count, position);
}

#endif
