/* A stretch of one contig, with all that inference needs. The format is in coalpipe-stream(5).
 * Positions are 0-based and intervals half-open. The small structs are stored as they stand. */
#ifndef COALPIPE_STREAM_CHUNK_H
#define COALPIPE_STREAM_CHUNK_H

#include <stdbool.h>
#include <stdint.h>

#include "stream/genotypes.h"
#include "stream/header.h"
#include "stream/positions.h"

enum { MOST_SITES = 1 << 20, MOST_POINTS = 1 << 20 }; /* in one chunk */

/* How sure it is that the allele which carriers carry is the derived one. Where nothing is known,
 * it is the minor allele. */
enum polarity { POLARITY_UNKNOWN, POLARITY_LOW, POLARITY_HIGH };

/* A column of the genotypes: one allele that varies in the sample, at a callable position. A
 * position with three alleles has two sites. */
struct site {
    int64_t position;
    uint32_t count, called; /* carriers, and haplotypes with a call */
    uint32_t polarity;
    uint32_t point; /* NO_INDEX in a flank, or if no point lies here */
};

enum point_kind {
    POINT_SITE = 1,
    POINT_GRID = 2,
    POINT_DATED = 4 /* an indel, or a derived allele that everyone carries; not listed */
};

/* A position in the core at which TMRCAs are reported. */
struct point {
    int64_t position;
    uint32_t kinds;
    uint32_t site; /* the first here, or NO_INDEX */
};

/* Whether results at the point are shown to users. */
static inline bool point_is_listed(const struct point *point)
{
    return point->kinds & (POINT_SITE | POINT_GRID);
}

enum variant_status {
    VARIANT_USED,
    VARIANT_MONOMORPHIC,
    VARIANT_FIXED, /* monomorphic for an allele known to be derived */
    VARIANT_MASKED,
    VARIANT_FILTERED,
    VARIANT_NOT_SNP,
    VARIANT_STATUSES
};

/* An allele of an input record in the core, whether or not it became a site. */
struct variant {
    int64_t position;
    uint32_t site, point;   /* or NO_INDEX */
    uint32_t count, called; /* of `allele` */
    uint32_t id, ref;       /* offsets in chunk.text: the record's ID and REF */
    uint32_t base, allele;  /* likewise: the ancestral (or major) and derived (or minor) alleles */
    uint32_t polarity, status;
};

/* Sequence that is callable in general but not in one sample. Its calls there are missing. */
struct sample_gap {
    uint64_t sample;
    struct interval where;
};

/* Owns all that it points to. Arrays ascend by position; sample gaps by sample, then position. */
struct chunk {
    char *contig;
    struct interval core; /* results are for the core; the cores of a contig do not overlap */
    struct interval
        frame; /* burn-in leads up to this: the core before a region narrowed it, or more */
    uint64_t pair_count; /* in the batches that follow, in this stream */

    struct knot *knots;
    struct knot *mutability;   /* none if the rate is uniform; see chunk_mutable_bp */
    struct interval *callable; /* disjoint, over the core and its flanks; all else is unobserved */
    struct sample_gap *sample_gaps;
    struct site *sites; /* of the core and its flanks */
    struct point *points;
    struct variant *variants;
    char *text; /* NUL-terminated strings, end to end */
    uint32_t knot_count, callable_count, sample_gap_count, site_count, point_count, variant_count;
    uint32_t text_size, mutability_count;

    uint8_t *present; /* per haplotype; 0 for the second of a haploid, which is in no pair */
    struct genotypes genotypes; /* of the sites */
    struct genotypes indels;    /* of the variants that are no SNPs but have a point, in order */
    uint8_t *dosages;           /* site_count a haplotype, 255 for a sure carrier; or NULL */

    /* The sites' genotypes again, unless the reader was told to be sparse: chunk_words() a
     * haplotype, in which bit s % 64 of word s / 64 is site s. `missing` may be NULL. */
    uint64_t *carriers, *missing;

    /* With TMRCAs: point p is reported in row rows[p] of every batch. Close points may share. */
    uint32_t *rows;
    uint32_t row_count;
    struct bytes summary; /* with summaries: the consumer's own */
    struct bytes extra;   /* optional records that came before it, framed, to be passed on */
};

void chunk_free(struct chunk *chunk);

/* Returns NULL, or what is wrong. Readers have called it, so indices in a chunk can be trusted. */
const char *chunk_fault(const struct chunk *chunk, const struct header *header);

static inline uint32_t present_haplotypes(const struct header *header, const struct chunk *chunk)
{
    uint32_t count = 0;
    for (uint32_t h = 0; h < header_haplotypes(header); h++) count += chunk->present[h] != 0;
    return count;
}

static inline size_t chunk_words(const struct chunk *chunk)
{
    return ((size_t)chunk->site_count + 63) / 64;
}

/* One haplotype's words of `plane`, which is chunk->carriers or chunk->missing. */
static inline const uint64_t *chunk_bits(const struct chunk *chunk, const uint64_t *plane,
                                         uint32_t haplotype)
{
    return plane + haplotype * chunk_words(chunk);
}

/* Make `carriers` and `missing` from the genotypes, or the reverse. */
void chunk_expand(struct chunk *chunk);
void chunk_condense(struct chunk *chunk, uint32_t haplotypes);

static inline bool is_dated_indel(const struct variant *variant)
{
    return variant->status == VARIANT_NOT_SNP && variant->point != NO_INDEX;
}

/* Give every point a row of its own. */
void chunk_row_per_point(struct chunk *chunk);

/* Draw the progress bar for a chunk of which `pairs_done` pairs are finished. */
void report_chunk_progress(const struct chunk *chunk, uint64_t pairs_done);

static inline double chunk_morgans(const struct chunk *chunk, int64_t position)
{
    return morgans_at(chunk->knots, chunk->knot_count, position);
}

static inline int64_t chunk_callable_bp(const struct chunk *chunk, struct interval where)
{
    return overlap_bp(chunk->callable, chunk->callable_count, where);
}

/* The callable bp in `where`, each weighted by its mutation rate over the header's. */
double chunk_mutable_bp(const struct chunk *chunk, struct interval where);

#endif
