/* A made-up stream of TMRCAs with all that consumers must cope with: several chunks and contigs,
 * shared rows, unlisted points, missing values, short batches and near neighbours. */
#ifndef COALPIPE_TESTS_TILES_H
#define COALPIPE_TESTS_TILES_H

#include "base/table.h"
#include "stream/batch.h"

enum { TILE_SAMPLES = 8, TILE_PAIRS = TILE_SAMPLES * (2 * TILE_SAMPLES - 1) };

/* One pair at one listed point. */
struct tile_cell {
    int contig; /* 1 or 2, after "chr" */
    uint32_t role;
    int64_t position;
    struct pair pair;
    double mean, shape; /* NaN for no mean */
    double breakpoint;  /* since the listed point before */
};

/* The cells come in the order in which pairs-view lists them. */
struct tiles {
    char *path, *result; /* temporary files: the stream, and one for a test's own use */
    struct tile_cell *cells;
    size_t count, capacity;
};

struct tiles tiles_make(uint64_t seed);
void tiles_free(struct tiles *tiles);

/* A field of the current row, with NaN for NA. */
double number_at(const struct table *table, size_t field);

#endif
