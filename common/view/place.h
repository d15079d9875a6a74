/* Regions and positions as users type them. */
#ifndef COALPIPE_VIEW_PLACE_H
#define COALPIPE_VIEW_PLACE_H

#include "stream/chunk.h"

struct place {
    char *contig; /* owned */
    struct interval span;
};

/* CHROM, CHROM:POS, CHROM:FROM- or CHROM:FROM-TO, from 1. Returns 0, or -1 after reporting. */
int place_parse(struct place *place, const char *text);

/* The name without a leading "chr": names with equal keys mean the same contig. */
const char *contig_key(const char *name);
bool same_contig(const char *a, const char *b);

#endif
