/* The samples that make each population's curve, and their frequency spectrum. */
#ifndef COALPIPE_ANALYSIS_HISTORY_GROUPS_H
#define COALPIPE_ANALYSIS_HISTORY_GROUPS_H

#include "popgen/spectrum.h"

struct group {
    const char *name; /* borrowed from the header */
    double age;       /* the mean of its samples' */
    uint32_t *samples, sample_count;
    bool is_whole; /* it has all the stream's samples */

    struct spectrum spectrum; /* its haplotypes are 0 until a chunk has two with calls */
    double differences;       /* of an average pair */
    /* Over rare variants: the share of the other copies that are in the group too. */
    double privacy, rare_sites;
    struct kept_knot kept[MOST_KEPT_KNOTS]; /* by the minor count in the group */
    uint32_t kept_count;

    struct site_counts {
        uint32_t count, called;
    } * counts; /* at the current chunk's sites */
    size_t capacity;
};

/* A group for each population, or one of all samples. Of a population with samples of several
 * ages, it has the largest set that are of about the same age. The caller frees each and all. */
struct group *groups_make(const struct header *header, uint32_t *count);
void group_free(struct group *group);

void group_begin_chunk(struct group *group, const struct chunk *chunk);
/* Count the sites of part of that chunk's core. */
void group_count(struct group *group, const struct header *header, const struct chunk *chunk,
                 struct interval where);
/* After the last chunk. */
void group_finish(struct group *group, const struct header *header);

static inline struct kept group_kept(const struct group *group)
{
    return (struct kept){group->kept, group->kept_count};
}

#endif
