/* The part of one contig that is in memory: it grows as records are read, and is dropped from its
 * start as chunks are cut. Sites and variants are as in a chunk, but have no points yet. */
#ifndef COALPIPE_CHUNKING_CONTIG_BUFFER_H
#define COALPIPE_CHUNKING_CONTIG_BUFFER_H

#include "chunking/evidence/coverage.h"
#include "chunking/evidence/ploidy.h"
#include "formats/genetic_map.h"

struct contig_buffer {
    const char *contig;       /* borrowed */
    struct intervals targets; /* where results are wanted */
    struct coverage coverage;
    const struct contig_map *map;        /* borrowed */
    const struct contig_map *mutability; /* likewise, or NULL; see struct chunk */
    struct ploidy ploidy;
    uint32_t haplotypes;

    struct interval span;      /* from the first site read to the last; empty if there is none */
    bool from_start;           /* of the contig, and with all its sites still here */
    bool ended;                /* nothing more will be added */
    struct interval previewed; /* see first_sites.h */
    int64_t cut;               /* what lies before this position has gone into chunks */

    /* An aligned buffer is cut from a border on, as a whole contig is, and each core is then
     * narrowed to the targets. In any other, cores start and end with the targets. */
    bool has_regions, aligned;
    int64_t served; /* the targets before this position have their chunks */
    uint64_t place; /* of the contig in its file; see stream/origin.h */

    struct site *sites;
    struct genotypes genotypes; /* in which absent haplotypes are missing */
    uint8_t *dosages;           /* `haplotypes` for each site, or NULL */
    uint32_t site_count;
    size_t site_capacity;

    struct variant *variants; /* in the targets only */
    uint32_t variant_count;
    size_t variant_capacity;
    struct genotypes indels; /* of those that are to have a point; for now it is 0 */
    struct bytes text;       /* the variants' IDs ascend in it, each before its other strings */

    struct contig_buffer *next;
};

/* `targets` is copied; NULL is the whole contig. The caller then starts its coverage. */
struct contig_buffer *buffer_new(const char *contig, const struct intervals *targets,
                                 uint32_t samples);
void buffer_free(struct contig_buffer *buffer);

/* `missing` and `dosages` may be NULL; dosages come with every site or with none. */
void buffer_add_site(struct contig_buffer *buffer, struct site site, const uint64_t *carriers,
                     const uint64_t *missing, const uint8_t *dosages);

/* Returns the string's offset. */
uint32_t buffer_add_text(struct contig_buffer *buffer, const char *text);

/* Drop the variants before `cut`, and the sites before it other than the last `kept`. This may be
 * put off until there is enough to drop. */
void buffer_drop(struct contig_buffer *buffer, uint32_t kept);

/* The span of what is observed, so far. */
static inline struct interval buffer_extent(const struct contig_buffer *buffer)
{
    return coverage_extent(&buffer->coverage, buffer->span);
}

/* That of the sites from `first` up to `end`, with what lies beyond if they are the outermost. */
struct interval buffer_reach(const struct contig_buffer *buffer, uint32_t first, uint32_t end);

static inline uint32_t buffer_site_from(const struct contig_buffer *buffer, int64_t position)
{
    return FIRST_FROM(buffer->sites, buffer->site_count, position);
}

static inline uint32_t buffer_variant_from(const struct contig_buffer *buffer, int64_t position)
{
    return FIRST_FROM(buffer->variants, buffer->variant_count, position);
}

/* How many of the variants before this one have a row in `indels`. */
uint32_t buffer_indels_before(const struct contig_buffer *buffer, uint32_t variant);

/* Where the strings of this variant and the later ones start. */
static inline uint32_t buffer_text_from(const struct contig_buffer *buffer, uint32_t variant)
{
    return variant < buffer->variant_count ? buffer->variants[variant].id
                                           : (uint32_t)buffer->text.size;
}

/* Move a variant to where sites and text are counted from these. */
static inline void variant_rebase(struct variant *variant, uint32_t site, uint32_t text)
{
    if (variant->site != NO_INDEX) variant->site -= site;
    variant->id -= text;
    variant->ref -= text;
    variant->base -= text;
    variant->allele -= text;
}

#endif
