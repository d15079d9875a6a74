/* Who carries each of a run of alleles. A rare allele has a list of its carriers, so that it costs
 * them and not the sample. A common one, and any with a missing call, has a row of bits. */
#ifndef COALPIPE_STREAM_GENOTYPES_H
#define COALPIPE_STREAM_GENOTYPES_H

#include "base/bits.h"

/* An allele is rare if at most one haplotype in this many carries it. */
enum { RARE_ONE_IN = 256 };

/* How many rows, and how many listed carriers, the alleles before one have. */
struct allele_start {
    uint32_t row, listed;
};

/* Zeroed is empty, for no haplotypes. */
struct genotypes {
    uint32_t haplotypes, count;
    size_t words;                /* in a row */
    struct allele_start *starts; /* one more than `count`, unless that is 0 */
    uint32_t *listed;            /* ascending within each allele */
    uint64_t *carriers;          /* the rows; a missing call is not a carrier */
    uint64_t *missing;           /* likewise, or NULL */
    size_t start_capacity, listed_capacity, row_capacity;
};

/* One allele: a row, with or without missing calls; or if `row` is NULL, a list. */
struct allele {
    const uint64_t *row, *missing;
    const uint32_t *list, *list_end;
};

static inline struct genotypes genotypes_for(uint32_t haplotypes)
{
    return (struct genotypes){.haplotypes = haplotypes, .words = words_for(haplotypes)};
}

void genotypes_free(struct genotypes *genotypes);

/* `index` may be the count. */
static inline struct allele_start genotypes_start(const struct genotypes *genotypes, uint32_t index)
{
    return genotypes->count ? genotypes->starts[index] : (struct allele_start){0};
}

static inline uint32_t genotypes_rows(const struct genotypes *genotypes)
{
    return genotypes_start(genotypes, genotypes->count).row;
}

static inline struct allele genotypes_allele(const struct genotypes *genotypes, uint32_t index)
{
    struct allele_start start = genotypes->starts[index], end = genotypes->starts[index + 1];
    if (start.row == end.row)
        return (struct allele){.list = genotypes->listed + start.listed,
                               .list_end = genotypes->listed + end.listed};
    size_t at = start.row * genotypes->words;
    return (struct allele){.row = genotypes->carriers + at,
                           .missing = genotypes->missing ? genotypes->missing + at : NULL};
}

/* Append an allele with `count` carriers. `missing` may be NULL, and must be if it has no bit. */
void genotypes_add(struct genotypes *genotypes, const uint64_t *row, uint32_t count,
                   const uint64_t *missing);

/* Append one by its list. An empty list makes no stream, but may hold a place. */
void genotypes_add_list(struct genotypes *genotypes, const uint32_t *list, uint32_t count);

/* Write an allele's row of carriers, and of missing calls unless that is NULL. */
void genotypes_copy_rows(const struct genotypes *genotypes, uint32_t index, uint64_t *row,
                         uint64_t *missing);

/* A copy of the alleles from `first` up to `end`. */
struct genotypes genotypes_slice(const struct genotypes *genotypes, uint32_t first, uint32_t end);
void genotypes_drop(struct genotypes *genotypes, uint32_t count);

/* Write the carriers or the missing calls of up to STRIP_BITS alleles haplotype by haplotype, into
 * the first words of rows that lie `stride` words apart. */
void genotypes_transpose_band(const struct genotypes *genotypes, const uint32_t *alleles,
                              uint32_t count, bool of_missing, uint64_t *to, size_t stride);

/* The carriers or the missing calls of `count` alleles, haplotype by haplotype: words_for(count)
 * words each, which the caller frees. NULL for missing calls if there are none. Without a list, the
 * alleles are the first. */
uint64_t *genotypes_plane(const struct genotypes *genotypes, const uint32_t *alleles,
                          uint32_t count, bool of_missing);
/* The same for all the alleles. */
uint64_t *genotypes_carrier_plane(const struct genotypes *genotypes);
uint64_t *genotypes_missing_plane(const struct genotypes *genotypes);
/* The reverse. `missing` may be NULL. */
struct genotypes genotypes_from_planes(const uint64_t *carriers, const uint64_t *missing,
                                       uint32_t haplotypes, uint32_t count);

/* Do the indices and bits keep to the arrays, and to the haplotypes that are present? */
bool genotypes_are_sound(const struct genotypes *genotypes, const uint8_t *present);

/* The rare alleles of each haplotype, from `first` up to `end`, that are not `skipped`. */
struct rare_alleles {
    uint32_t *starts; /* of each haplotype's, and their end */
    uint32_t *alleles;
};
struct rare_alleles rare_alleles_of(const struct genotypes *genotypes, uint32_t first, uint32_t end,
                                    const bool *skipped);
void rare_alleles_free(struct rare_alleles *rare);

/* In one haplotype's, the first that is not before `allele`. */
static inline const uint32_t *rare_allele_from(const uint32_t *first, const uint32_t *end,
                                               uint32_t allele)
{
    for (size_t count = (size_t)(end - first); count; count /= 2)
        first += (count - count / 2) & -(size_t)(first[count / 2] < allele);
    return first;
}

/* Goes through those that either of two haplotypes has, in order. */
struct rare_cursor {
    const uint32_t *a, *a_end, *b, *b_end;
    uint32_t allele;
    bool shared;
};

static inline struct rare_cursor rare_cursor_of(const struct rare_alleles *rare, uint32_t a,
                                                uint32_t b)
{
    const uint32_t *alleles = rare->alleles, *starts = rare->starts;
    return (struct rare_cursor){.a = alleles + starts[a],
                                .a_end = alleles + starts[a + 1],
                                .b = alleles + starts[b],
                                .b_end = alleles + starts[b + 1]};
}

static inline bool rare_cursor_next(struct rare_cursor *cursor)
{
    uint32_t first = *cursor->a | -(uint32_t)(cursor->a == cursor->a_end);
    uint32_t second = *cursor->b | -(uint32_t)(cursor->b == cursor->b_end);
    cursor->allele = first < second ? first : second;
    cursor->shared = first == second;
    cursor->a += first <= second;
    cursor->b += second <= first;
    return cursor->allele != UINT32_MAX;
}

#endif
