/* The mean number of differences between two haplotypes, per observed bp. Zeroed is empty. */
#ifndef COALPIPE_CHUNKING_DIVERSITY_H
#define COALPIPE_CHUNKING_DIVERSITY_H

#include "chunking/loader.h"

struct diversity {
    double differences;
    int64_t bp;
    double extra_mutable_bp; /* what a mutation map adds to them */
    uint64_t sites;
    /* Of the short contigs that have a site. Those without one may be missing from the file. */
    struct {
        uint64_t count, sites;
        int64_t bp;
        /* Of those whose lengths are unknown: what their first sites and their ends would add. */
        uint64_t unbounded;
        int64_t unseen_bp;
        double unseen_differences;
    } scaffolds;
    int64_t siteless_bp; /* of the contigs that have records, but no site */
};

/* Add the part of a buffer that lies in `where`. */
void diversity_add(struct diversity *diversity, const struct contig_buffer *buffer,
                   struct interval where);

/* The observed bp, with those of the contigs that the loader has passed without a record. */
int64_t diversity_bp(const struct diversity *diversity, const struct loader *loader);

/* The same, each weighted by its mutation rate over mu. */
double diversity_mutable_bp(const struct diversity *diversity, const struct loader *loader);

/* Per such bp; 0 if nothing has been observed. */
double diversity_per_bp(const struct diversity *diversity, const struct loader *loader);

/* Are most sites on contigs so short that, without their lengths, the diversity cannot be told? */
bool diversity_lacks_lengths(const struct diversity *diversity);

#endif
