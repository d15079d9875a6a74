/* The mean number of differences between two haplotypes, per observed bp. Zeroed is empty. */
#ifndef COALPIPE_INPUT_DIVERSITY_H
#define COALPIPE_INPUT_DIVERSITY_H

#include "stream/chunk.h"

struct diversity {
    double differences;
    int64_t bp;
};

/* Add the part of a chunk that lies in `where`; only its sites and callable sequence are read.
 * The contig's first site, at `first`, only marks where observation starts: counting it would
 * inflate the diversity of short contigs. */
void diversity_add(struct diversity *diversity, const struct chunk *chunk, struct interval where,
                   int64_t first);

/* 0 if nothing has been observed. */
static inline double diversity_per_bp(const struct diversity *diversity)
{
    return diversity->bp ? diversity->differences / (double)diversity->bp : 0;
}

#endif
