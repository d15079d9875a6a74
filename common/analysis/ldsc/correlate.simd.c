#include "analysis/ldsc/correlate.h"

#include <string.h>

#include "simd/lanes.h"

typedef double reals __attribute__((vector_size(sizeof(words)), may_alias));

enum {
    ROW_VECTORS = ROW_WORDS / LANES,
    ROWS_PER_BYTE = 18 * ROWS_PER_SUM, /* so many genotypes fit in eight bits */
    REAL_LANES = LANES / 2,
    SUMS_AT_ONCE = 8
};

union counts {
    _Alignas(64) words vectors[8][ROW_VECTORS];
    int32_t by_snp[TILE_SNPS];
};

/* The sum of the listed rows. It is kept in four bits a SNP for as long as it fits, then in eight.
 */
static inline void sum_rows(union counts *restrict counts, const uint32_t *rows,
                            const struct snp_chunk *chunk, struct row_list list)
{
    const uint32_t *next = chunk->rows + list.start, *end = next + list.count;
    words totals[8][ROW_VECTORS] = {0};
    while (next < end) {
        const uint32_t *stop = next + MIN(end - next, ROWS_PER_BYTE);
        words even[ROW_VECTORS] = {0}, odd[ROW_VECTORS] = {0};
        for (; next < stop; next += ROWS_PER_SUM)
            for (int v = 0; v < ROW_VECTORS; v++) {
                words sum = {0};
                for (int i = 0; i < ROWS_PER_SUM; i++) sum += ((const words *)(rows + next[i]))[v];
                even[v] += sum & 0x0F0F0F0F;
                odd[v] += sum >> 4 & 0x0F0F0F0F;
            }
        for (size_t byte = 0; byte < 4; byte++)
            for (int v = 0; v < ROW_VECTORS; v++) {
                totals[2 * byte][v] += even[v] >> 8 * byte & 0xFF;
                totals[2 * byte + 1][v] += odd[v] >> 8 * byte & 0xFF;
            }
    }
    for (int nibble = 0; nibble < 8; nibble++)
        for (int v = 0; v < ROW_VECTORS; v++) counts->vectors[nibble][v] = totals[nibble][v];
}

/* What missing calls, filled with their SNP's mean, add to the products of `snp` with the tile. */
static void filled_products(double *restrict products, const struct tile *tile,
                            const struct snp_chunk *chunk, const struct chunk_snp *snp)
{
    union counts theirs, ours, both;
    sum_rows(&theirs, tile->missing, chunk, tile->has_missing ? snp->copies : (struct row_list){0});
    sum_rows(&ours, tile->copies, chunk, snp->missing);
    sum_rows(&both, tile->missing, chunk, snp->missing);
    for (int s = 0; s < TILE_SNPS; s++)
        products[s] = tile->means[s] * (theirs.by_snp[s] + snp->mean * both.by_snp[s]) +
                      snp->mean * ours.by_snp[s];
}

/* r^2 - (1 - r^2) / (n - 2), which removes the bias of a small sample. */
static void adjusted_r2(double *restrict r2, const struct tile *tile, const struct snp_chunk *chunk,
                        const struct chunk_snp *snp)
{
    static const _Alignas(64) double nothing[TILE_SNPS];
    _Alignas(64) double products[TILE_SNPS];
    const double *filled = nothing, *means = tile->means, *scales = tile->scales;
    if (tile->has_missing || snp->missing.count) {
        filled_products(products, tile, chunk, snp);
        filled = products;
    }
    union counts counts;
    sum_rows(&counts, tile->copies, chunk, snp->copies);
    double people = (double)tile->people, total = people * snp->mean;
    double bias = 1 / (people > 2 ? people - 2 : people);
    double gain = (1 + bias) * snp->scale * snp->scale;
    for (int s = 0; s < TILE_SNPS; s++) {
        double scaled = (counts.by_snp[s] + filled[s] - total * means[s]) * scales[s];
        r2[s] = scaled * scaled * gain - bias;
    }
}

/* Annotations are mostly 0, so only their other values are visited. */
static void add_terms(struct tile *tile, const struct snp_chunk *chunk)
{
    for (size_t first = 0; first < TILE_SNPS; first += (size_t)SUMS_AT_ONCE * REAL_LANES)
        for (size_t c = 0; c < tile->columns; c++) {
            const struct term *term = chunk->terms + chunk->term_starts[c];
            const struct term *end = chunk->terms + chunk->term_starts[c + 1];
            if (term == end) continue;
            reals sums[SUMS_AT_ONCE] = {0};
            for (; term < end; term++) {
                const reals *r2 = (const reals *)(tile->r2 + term->snp * TILE_SNPS + first);
                for (int v = 0; v < SUMS_AT_ONCE; v++) sums[v] += term->value * r2[v];
            }
            reals *scores = (reals *)(tile->scores + c * TILE_SNPS + first);
            for (int v = 0; v < SUMS_AT_ONCE; v++) scores[v] += sums[v];
        }
}

void ISA_NAME(correlate)(struct tile *tile, const struct snp_chunk *chunk, size_t from, size_t to)
{
    for (size_t i = 0; i < chunk->count; i++) {
        if (!chunk->snps[i].annotated) continue;
        double *r2 = tile->r2 + i * TILE_SNPS;
        adjusted_r2(r2, tile, chunk, &chunk->snps[i]);
        if (from > 0) memset(r2, 0, from * sizeof(double));
        if (to < TILE_SNPS) memset(r2 + to, 0, (TILE_SNPS - to) * sizeof(double));
    }
    add_terms(tile, chunk);
}
