/* Testing the variants of one chunk, and estimating their advantage. */
#ifndef COALPIPE_ANALYSIS_SELECTION_TESTING_H
#define COALPIPE_ANALYSIS_SELECTION_TESTING_H

#include "analysis/ages/dating.h"

/* Variants of about one frequency, which genomic control takes together. */
enum { FREQUENCY_CLASSES = 8 };

struct variant_test {
    float surprise; /* NaN if there was no test */
    float s, lower, upper;
    uint32_t frequency_class;
    uint32_t block; /* on the contig */
};

/* One for each of the targets, which have been tallied. The caller frees them. */
struct variant_test *test_variants(const struct dating *dating);

#endif
