/* Putting a contig's pieces into its tables. Pieces that regions cut from one chunk are joined
 * before they are dated, so the tables are those of a single run. */
#ifndef COALPIPE_ANALYSIS_ARG_ASSEMBLY_H
#define COALPIPE_ANALYSIS_ARG_ASSEMBLY_H

#include "analysis/arg/piece.h"
#include "analysis/arg/tables.h"
#include "stream/intervals.h"

struct assembly {
    const struct header *header;
    int64_t bridge; /* trees go on across unobserved stretches of up to this many bp */
    struct tables tables;
    size_t uncut_edges; /* how many there would be if nothing were unobserved */

    /* What is not yet dated: the pieces as one, and what belongs to them. */
    struct piece pending;
    struct interval extent;
    size_t first_mutation;
    uint32_t *haplotypes; /* by leaf */
    struct intervals unobserved, *sample_gaps;
};

void assembly_init(struct assembly *assembly, const struct header *header, const char *contig,
                   int64_t bridge);
void assembly_free(struct assembly *assembly);

/* Takes over the piece, which is the chunk's. Chunks ascend. Returns 0, or -1 after reporting. */
int assembly_add(struct assembly *assembly, const struct chunk *chunk, struct piece *piece);

/* Put what is pending into the tables, as after the contig's last chunk. Returns likewise. */
int assembly_flush(struct assembly *assembly);

#endif
