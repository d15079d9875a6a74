/* Seeds: windows of bins in which a pair differs about as little as close relatives do. Finding
 * them is the only work that is done for every pair. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_SEEDS_H
#define COALPIPE_ANALYSIS_SEGMENTS_SEEDS_H

#include "analysis/segments/bins.h"
#include "simd/isa.h"

/* Successive windows, named by the starts of their middle bins. Stored in partial summaries. */
struct seed {
    struct pair pair;
    int64_t first, last;
};

/* There is a window around the start of each block. */
struct seed_window {
    uint64_t mask; /* its bins, among the 64 from this byte of a row of bits */
    uint32_t byte;
    uint32_t allowed; /* how many of them may differ */
    size_t middle;
};

/* Writes a bit for each window, set if the pair passes it. `differing` is room for a bit a bin. */
struct seeder;
typedef void window_test(const struct seeder *seeder, struct pair pair, uint8_t *differing,
                         uint64_t *passed);
ISA_DECLARE(window_test, test_windows);

struct seeder {
    const struct bin *bins;
    struct seed_window *windows;
    size_t window_count;
    size_t stride;        /* a multiple of 64, with room for a last window's mask */
    uint16_t *signatures; /* [haplotype * stride + bin]: the telling alleles, folded */
    uint16_t *called;     /* likewise, the bits without a missing call; or NULL */
    window_test *test;
};

/* For the windows whose middles are from bin `first` up to `end`. Borrows the bins. */
void seeder_init(struct seeder *seeder, const struct binned *binned, size_t first, size_t end,
                 const struct segment_criteria *criteria, const struct class_rates *rates);
void seeder_free(struct seeder *seeder);

/* Call `take` with each run of windows that a pair passes, from `first` up to `end`. */
typedef void run_taker(void *context, size_t pair, size_t first, size_t end);
void seeder_search(const struct seeder *seeder, const struct pair *pairs, size_t count,
                   run_taker *take, void *context);

/* Append the seeds of a batch's pairs. */
void seed_batch(const struct seeder *seeder, const struct batch *batch, struct bytes *seeds);

#endif
