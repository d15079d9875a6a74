/* The site tower's channels, which the host works out once for all pairs. */
#ifndef COALPIPE_TMRCA_CNN_SITE_INPUTS_H
#define COALPIPE_TMRCA_CNN_SITE_INPUTS_H

#include <string.h>

#include "simd/isa.h"
#include "tmrca/cnn/bins.h"
#include "tmrca/gamma/terms.h"

enum { REGION = 192 }; /* sites on each side, for the regional means */
/* A site's channels depend on no site further away than this. */
enum { SITE_INPUTS_REACH = REGION + LEAST_REACH };
#define LONGEST_GAP 1e3F

/* A run of a chunk's sites. The arrays start at its first, and are borrowed. */
struct site_run {
    const struct input_set *set;
    const struct header *header;
    const struct chunk *chunk;
    const struct site_bins *bins;
    size_t first, count;
    const struct site_record *records;
    const struct site_coefficients *coefficients; /* the filter's, or NULL */
    size_t haplotypes, words;                     /* in a column */
    const uint64_t *columns;
    struct channels inputs; /* with room for a vector past each line's end */
};

/* The channels that need no comparison of sites, and then those that do. */
void describe_sites(const struct site_run *run);
void describe_linkage(const struct site_run *run);
typedef void compare_sites_fn(const struct site_run *run);
ISA_DECLARE(compare_sites_fn, compare_sites);

/* The channels that state a site's frequency. */
void describe_frequency(struct channels at_site, double frequency, size_t haplotypes);

/* A quarter of log2(x), to within 0.002, for a positive normal x: about the scale on which a layer
 * learns well. It vectorises, and is the same on every host. */
static inline float quarter_log2(float x)
{
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    float fraction = (float)(bits & 0x7FFFFF) * 0x1p-23F;
    return ((float)(bits - 0x3F800000) * 0x1p-23F + 0.3466F * fraction * (1 - fraction)) / 4;
}

static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

/* A distance in θ or ρ as a channel. */
static inline float gap_channel(float gap)
{
    return quarter_log2(8 * lesser(gap + 1e-3F, LONGEST_GAP));
}

static inline float site_diversity(const struct site_record *record, size_t haplotypes)
{
    float all = (float)haplotypes;
    return 2 * record->carriers * (all - record->carriers) / MAX(all * (all - 1), 1);
}

#endif
