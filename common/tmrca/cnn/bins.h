/* The pair tower runs along bins. A bin is one site, or the sites of one step of the filter. These
 * are then dealt into a few parts, and the tower has outputs for each. Like steps, neither depends
 * on where a chunk starts. */
#ifndef COALPIPE_TMRCA_CNN_BINS_H
#define COALPIPE_TMRCA_CNN_BINS_H

#include "tmrca/cnn/inputs.h"
#include "tmrca/filter/steps.h"

/* Zeroed is empty. */
struct site_bins {
    uint32_t count;
    uint32_t *sites; /* each one's first, and then the end */
    uint32_t *steps; /* 0 without the filter */

    /* The parts that have sites. A part's slot is its bin times `slots`, plus its place there. */
    uint32_t part_count, slots;
    uint32_t *part_sites, *part_slots;
    uint32_t *parts; /* each bin's first, and then the end */
};

/* `steps` is NULL without the filter. */
struct site_bins site_bins_lay_out(const struct input_set *set, const struct chunk *chunk,
                                   const struct steps *steps);
void site_bins_free(struct site_bins *bins);

/* Past the chunk's ends, each bin counts as one site. */
static inline ptrdiff_t bin_first_site(const struct site_bins *bins, ptrdiff_t bin)
{
    if (bin < 0) return bin;
    return bin > bins->count ? bins->sites[bins->count] + bin - bins->count : bins->sites[bin];
}

static inline uint32_t bin_size(const struct site_bins *bins, size_t bin)
{
    return bins->sites[bin + 1] - bins->sites[bin];
}

static inline uint32_t part_size(const struct site_bins *bins, size_t part)
{
    return bins->part_sites[part + 1] - bins->part_sites[part];
}

static inline uint32_t part_bin(const struct site_bins *bins, size_t part)
{
    return bins->part_slots[part] / bins->slots;
}

#endif
