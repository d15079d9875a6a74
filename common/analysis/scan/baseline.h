/* What is usual around a window. The history seldom fits a population's recent past, and background
 * selection changes the local size; but both act over far longer stretches than a sweep does. So
 * the genome is cut into blocks, and each window is compared with the quietest around it.
 */
#ifndef COALPIPE_ANALYSIS_SCAN_BASELINE_H
#define COALPIPE_ANALYSIS_SCAN_BASELINE_H

#include "analysis/scan/bins.h"
#include "popgen/columns.h"

/* Whole bins, up to the first that lies a block's length from where they start. */
struct block {
    size_t contig;
    struct interval span;
    struct place place; /* the mean of its points */
};

/* Set the first three, and zero the rest. */
struct blocks {
    const struct scan_rules *rules;
    const struct header *header;
    double least_callable;

    struct block *blocks;
    float *figures; /* per block and group: the mean TMRCA, and the share at each age */
    size_t count, block_capacity, figure_capacity;

    /* A bin may come in parts, from two chunks. */
    counter *bin, *total;
    size_t contig;
    struct block open;
    double open_from, open_bp; /* in blocks; and summed over the points */
};

/* For a tested scan, in the order of the genome. */
void baseline_blocks_add(struct blocks *blocks, size_t contig, const counter *bin);
void baseline_blocks_finish(struct blocks *blocks);
void baseline_blocks_free(struct blocks *blocks);

/* Among the quiet blocks around a window, and not in it. NaN if there are none. */
struct usual {
    double blocks;
    double near_tmrca, tmrca;
    double shares[MOST_THRESHOLDS];
};

/* Set `blocks` in a zeroed one, and move it along the genome. */
struct baseline {
    const struct blocks *blocks;
    size_t contig, first, end;     /* the window, and the blocks that it touches */
    struct place close, near, far; /* the lengths of ever wider stretches around it */
    struct usual *groups;
};

/* Windows come in the order of the genome. False if it is the same as for the last. */
bool baseline_move(struct baseline *baseline, size_t contig, struct interval window);
void baseline_free(struct baseline *baseline);

#endif
