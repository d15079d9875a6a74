/* A chunk's genotypes site by site, with each site's place on the scaled maps. */
#ifndef COALPIPE_POPGEN_COLUMNS_H
#define COALPIPE_POPGEN_COLUMNS_H

#include "stream/chunk.h"

/* Only differences matter: they are 4·Ne times the expected mutations in callable sequence,
 * and times the expected crossovers. */
struct place {
    double theta, rho;
};

struct columns {
    const struct site *sites;          /* the chunk's, borrowed */
    uint32_t present;                  /* haplotypes */
    size_t words;                      /* to a column */
    const struct genotypes *genotypes; /* likewise */
    uint64_t *carriers;                /* every site's row, unless the columns are sparse */
    uint64_t *missing;                 /* or NULL */
    uint64_t *everyone;
    struct place *places;
    uint32_t *shared, shared_count; /* the sites with two or more carriers, but not all */
    uint32_t *shared_before;        /* for each site, how many of those precede it */
};

void columns_init(struct columns *columns, const struct header *header, const struct chunk *chunk);
void columns_init_sparse(struct columns *columns, const struct header *header,
                         const struct chunk *chunk);
void columns_free(struct columns *columns);

#endif
