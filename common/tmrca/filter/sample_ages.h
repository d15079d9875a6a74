/* TMRCAs of samples that lived in the past. */
#ifndef COALPIPE_TMRCA_FILTER_SAMPLE_AGES_H
#define COALPIPE_TMRCA_FILTER_SAMPLE_AGES_H

#include "simd/isa.h"
#include "stream/batch.h"

/* Differences measure half of a pair's two branches: its TMRCA less this. */
static inline double pair_mean_age(const struct header *header, struct pair pair)
{
    return (haplotype_age(header, pair.a) + haplotype_age(header, pair.b)) / 2;
}

/* Turn a tile of that measure into one of TMRCAs before the present, none of which is younger than
 * its older sample. Does nothing if the header has no ages. */
void count_from_present(const struct header *header, struct batch *batch, uint32_t rows);

/* One row, of BATCH_PAIRS cells. */
typedef void lift_row_fn(const float *older, const float *half_gap, uint16_t *means,
                         uint8_t *shapes);
ISA_DECLARE(lift_row_fn, lift_row);

#endif
