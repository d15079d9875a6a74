/* Borders are places, a few chunks apart, at which a chunk always starts. They can be told from the
 * sites around them, so a job that reads from one cuts the chunks that a whole run does. That
 * makes a region's results the same: both the near neighbours and, slightly, the TMRCAs of the
 * closest relatives depend on how far a chunk reaches. */
#ifndef COALPIPE_CHUNKING_BORDERS_H
#define COALPIPE_CHUNKING_BORDERS_H

#include "chunking/contig_buffer.h"

struct border_rule {
    int64_t spacing;      /* borders are multiples of this; 0 while Ne is unknown */
    uint32_t least_sites; /* just before one, so that sparse data are not cut into scraps */
};

/* `theta` is per bp, or 0; `core_sites` is the most in a chunk's core. */
struct border_rule border_rule_for(double theta, uint32_t haplotypes, uint32_t core_sites);

/* `position` is a multiple of the spacing, and the buffer holds a left flank for it. */
bool is_border(const struct border_rule *rule, const struct contig_buffer *buffer,
               int64_t position);

/* The first border after `position` in what has been read, or MOST_POSITION. */
int64_t border_after(const struct border_rule *rule, const struct contig_buffer *buffer,
                     int64_t position);

/* Are these targets so short, a few hundred sites, that they can be no part of a fan-out? */
bool is_lookup(const struct border_rule *rule, const struct intervals *targets);

#endif
