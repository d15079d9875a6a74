/* Which sequence is callable, in general and in each sample. */
#ifndef COALPIPE_CHUNKING_EVIDENCE_MASKS_H
#define COALPIPE_CHUNKING_EVIDENCE_MASKS_H

#include "formats/bed.h"
#include "formats/samples.h"

struct mask {
    enum { MASK_INCLUDE, MASK_EXCLUDE, MASK_OF_SAMPLE } kind;
    uint32_t sample;
    struct bed bed;       /* a sample's has the contigs, but its intervals are packed */
    struct bytes *packed; /* for each of those contigs; empty if it is not wanted */
    uint32_t digest;      /* of all that the file holds */
};

/* Zeroed is no masks. */
struct masks {
    struct mask *items;
    size_t count, capacity;
};

/* `sample_list` may be NULL, and so may `wanted`, the only contigs that will be asked for. Free the
 * masks even if reading fails. */
int masks_read(struct masks *masks, const struct strings *include, const struct strings *exclude,
               const char *sample_list, const struct samples *samples, const struct names *wanted);
void masks_free(struct masks *masks);

/* Refuse a mask that names none of the `contigs` used from the file called `name`, unless it covers
 * a genome: several of those that the file declares. */
int masks_check_overlap(const struct masks *masks, const struct names *contigs,
                        const struct names *declared, const char *name);

/* The contigs of the first file of callable sequence, or NULL if there is none. */
const struct names *masks_contigs(const struct masks *masks);

/* The masks of one contig. The samples' own are unpacked only as far as they are needed. */
struct contig_mask {
    struct intervals callable; /* leaves out what is callable in no sample */
    struct intervals *gaps;    /* for each sample, where it is not callable; or NULL */
    uint32_t samples;

    const struct masks *masks;
    const char *contig;
    struct interval unpacked;
    uint64_t *edges; /* of the gaps last unpacked, ascending: position * MOST_SAMPLES + sample */
    size_t edge_count, edges_passed;
    uint64_t *hidden;
};

/* Borrows the masks and the name. */
void contig_mask_init(struct contig_mask *mask, const struct masks *masks, const char *contig,
                      uint32_t samples);
void contig_mask_free(struct contig_mask *mask);

/* Make the mask good from a megabase before the first position given, up to this one. */
void contig_mask_reach(struct contig_mask *mask, int64_t position);

/* A bit for each haplotype whose sample is not callable at `position`, or NULL if no sample has a
 * mask. Positions must ascend from call to call. */
const uint64_t *contig_mask_hidden(struct contig_mask *mask, int64_t position);

#endif
