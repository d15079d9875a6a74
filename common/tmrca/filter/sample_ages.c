#include "tmrca/filter/sample_ages.h"

#include <math.h>
#include <string.h>

void count_from_present(const struct header *header, struct batch *batch, uint32_t rows)
{
    float older[BATCH_PAIRS] = {0}, half_gap[BATCH_PAIRS] = {0};
    bool any = false;
    for (uint32_t i = 0; i < batch->count; i++) {
        struct pair pair = batch->pairs[i];
        older[i] = (float)fmax(haplotype_age(header, pair.a), haplotype_age(header, pair.b));
        half_gap[i] = older[i] - (float)pair_mean_age(header, pair);
        any |= older[i] > 0;
    }
    enum isa isa = isa_chosen();
    uint16_t means[BATCH_PAIRS] = {0};
    uint8_t shapes[BATCH_PAIRS] = {0};
    for (size_t at = 0, count = batch->count; any && at < rows * count; at += count) {
        memcpy(means, batch->mean + at, count * sizeof *means);
        memcpy(shapes, batch->shape + at, count);
        ISA_SELECT(lift_row, isa)(older, half_gap, means, shapes);
        memcpy(batch->mean + at, means, count * sizeof *means);
        memcpy(batch->shape + at, shapes, count);
    }
}
