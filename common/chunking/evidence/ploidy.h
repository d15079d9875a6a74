/* Which samples are haploid, along one contig. Rows have a bit at each sample's second haplotype.
 */
#ifndef COALPIPE_CHUNKING_EVIDENCE_PLOIDY_H
#define COALPIPE_CHUNKING_EVIDENCE_PLOIDY_H

#include "stream/intervals.h"

struct ploidy_change {
    int64_t position; /* the first with the new ploidy */
    uint64_t serial;  /* of that position among those observed */
    uint32_t sample;
    bool to_haploid;
};

struct ploidy {
    uint32_t samples;
    uint64_t *known, *haploid; /* after the last change */
    bool all_diploid;
    uint64_t observed;
    struct ploidy_change *changes; /* ascending */
    uint32_t count;
    size_t capacity;
};

void ploidy_init(struct ploidy *ploidy, uint32_t samples);
void ploidy_free(struct ploidy *ploidy);

/* Take note of the samples with haploid and with diploid calls at the next position. One or two
 * haploid calls among diploid ones change nothing: they lack one allele. If `haploid` is NULL,
 * `diploid` has every sample. */
void ploidy_observe(struct ploidy *ploidy, int64_t position, const uint64_t *haploid,
                    const uint64_t *diploid);

/* The first position after this one at which a sample's ploidy changes, or MOST_POSITION. */
int64_t ploidy_next_change(const struct ploidy *ploidy, int64_t position);

/* Fill in which haplotypes exist at `position`. A sample without any call has none. */
void ploidy_present(const struct ploidy *ploidy, int64_t position, uint8_t *present);

/* For each sample, the interval around `position` in which its ploidy holds. The caller frees it.
 */
struct interval *ploidy_extents(const struct ploidy *ploidy, int64_t position);

void ploidy_forget_before(struct ploidy *ploidy, int64_t position);

#endif
