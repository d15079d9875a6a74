/* Consecutive SNPs of one chromosome. As in ldsc, windows are rounded out to whole chunks.
 *
 * A SNP is held as a list with an entry for each copy of its minor allele, which names the carrier.
 * Its products with 128 other SNPs are then a sum of the carriers' rows; see correlate.h. */
#ifndef COALPIPE_ANALYSIS_LDSC_SNP_CHUNK_H
#define COALPIPE_ANALYSIS_LDSC_SNP_CHUNK_H

#include "analysis/ldsc/panel.h"

enum {
    TILE_SNPS = 128,
    ROW_WORDS = TILE_SNPS / 8, /* a person's row of a tile has four bits for each SNP */
    ROWS_PER_SUM = 7           /* so many genotypes fit in four bits */
};

/* A run of a chunk's `rows`, padded to a multiple of ROWS_PER_SUM with the row after the last
 * person's, which is empty. */
struct row_list {
    size_t start, count;
};

struct chunk_snp {
    struct row_list copies, missing;
    double mean;  /* of the minor allele's copies; missing calls take this value */
    double scale; /* the inverse root of the sum of squared deviations */
    bool annotated;
    char *label; /* the first cells of its row of output, or NULL if it has none */
};

/* A SNP's value of an annotation, where that is not 0. */
struct term {
    size_t snp;
    double value;
};

struct snp_chunk {
    size_t number;       /* counts on through all chromosomes */
    size_t first_linked; /* the first chunk in its window */
    double start, end;   /* the first and last SNP's place, in the window's unit */
    struct chunk_snp *snps;
    size_t count;
    uint32_t *rows; /* people, as the offsets of their rows in words */
    size_t row_count, row_capacity;
    struct term *terms;
    size_t *term_starts; /* for each annotation, and one more */
};

struct snp_chunk *snp_chunk_new(size_t most_snps);
/* Add the panel's current SNP, which must vary. The chunk takes `label`. */
void snp_chunk_add(struct snp_chunk *chunk, const struct panel *panel, struct call_counts counts,
                   char *label);
/* `values` has `columns` annotations for each of the chunk's SNPs. */
void snp_chunk_annotate(struct snp_chunk *chunk, const double *values, size_t columns);
void snp_chunk_free(struct snp_chunk *chunk);

static inline bool chunks_linked(const struct snp_chunk *a, const struct snp_chunk *b)
{
    return a->number < b->number ? a->number >= b->first_linked : b->number >= a->first_linked;
}

#endif
