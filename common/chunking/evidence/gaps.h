/* Sequence that the spacing and the filters of a contig's SNPs show to be unobserved: long
 * stretches without any, which are holes in the data and not runs of identity by descent; and
 * stretches in which most of them fail FILTER. */
#ifndef COALPIPE_CHUNKING_EVIDENCE_GAPS_H
#define COALPIPE_CHUNKING_EVIDENCE_GAPS_H

#include "stream/intervals.h"

/* A SNP is judged by this many on each side, so what is found lags by as many. */
enum { GAP_CONTEXT = 256 };

/* A gap is at least so many bp, and so many mean spacings of the SNPs around it. */
enum { GAP_BP = 2000, GAP_SPACINGS = 200 };

/* A position at which the file lists a SNP, whether or not it varies in the chosen samples. */
struct listed_snp {
    int64_t position;
    uint32_t spacing;     /* the callable bp from the one before */
    float heterozygosity; /* in the chosen samples */
    uint32_t called;      /* haplotypes, in all of the file's samples */
    uint16_t tight;       /* a running count of very short spacings */
    bool varies;          /* among those */
    bool failed;
    bool covered; /* the file lists the bases before it, so they are no gap */
};

/* Zeroed is empty. */
struct gaps {
    struct intervals empty, failing;
    struct listed_snp *snps; /* the latest */
    size_t count, capacity, judged;
};

void gaps_free(struct gaps *gaps);

/* Positions ascend. Fills in the spacing, and `tight`. */
void gaps_add(struct gaps *gaps, struct listed_snp snp, const struct intervals *callable);
/* After the last. */
void gaps_finish(struct gaps *gaps);

#endif
