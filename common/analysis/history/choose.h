/* Choosing which of a window's pairs become tracks.
 *
 * Few pairs coalesce recently, and they alone tell of recent sizes. So pairs are ranked by their
 * longest run of shared common alleles, and a pair's chance is inverse to its rank. Weights undo
 * that, so the ranking affects only the variance. */
#ifndef COALPIPE_ANALYSIS_HISTORY_CHOOSE_H
#define COALPIPE_ANALYSIS_HISTORY_CHOOSE_H

#include "analysis/history/tracks.h"
#include "analysis/history/window.h"
#include "simd/isa.h"

enum { SIGNATURE_PARTS = 64 };

/* A hash of a haplotype's common alleles in each part of a window. */
struct signature {
    uint8_t parts[SIGNATURE_PARTS];
};

/* One for each member. */
void window_signatures(const struct window *window, struct signature *signatures);

/* For each of `others`, the longest run of the parts in `counted` that are the same as in `one`. */
typedef void longest_runs(const struct signature *one, const struct signature *others,
                          uint32_t count, uint64_t counted, uint8_t *runs);
ISA_DECLARE(longest_runs, find_longest_runs);

struct member_range {
    uint32_t first, end;
};

/* Each member of `a` is paired with each of `b` that is of another sample; or with `own`, only with
 * the one of the same sample. The ranges are the same, or do not overlap. */
struct candidates {
    const struct window *window;
    const struct signature *signatures;
    struct member_range a, b;
    bool own;
    uint32_t block;
    double theta;
    uint64_t seed;
};

void choose_tracks(struct tracks *tracks, const struct candidates *candidates);

#endif
