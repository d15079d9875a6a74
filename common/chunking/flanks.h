/* How far a chunk reaches beyond its core, so that inference has forgotten where it started. */
#ifndef COALPIPE_CHUNKING_FLANKS_H
#define COALPIPE_CHUNKING_FLANKS_H

#include "chunking/contig_buffer.h"

enum { MOST_CORE = 1 << 15, LEAST_FLANK = 2000 }; /* in sites, and in grid points */

struct flank_rule {
    uint32_t most_sites; /* in a flank or a core */
    double morgans;      /* infinite while Ne is unknown */
};

/* `ne` may be 0 for unknown. `sparse` says that most alleles are rare, and so take little room. */
struct flank_rule flank_rule_for(double ne, uint32_t haplotypes, bool dosages, bool sparse);

/* How far a flank must reach. A lookup is a region that is not aligned. */
double flank_morgans(const struct flank_rule *rule, bool lookup);

/* Each sets the index of the flank's outer edge for a core that starts or ends at `position`.
 * Returns false if the buffer's sites do not reach that far, with room to judge gaps there. */
bool flank_left(const struct flank_rule *rule, const struct contig_buffer *buffer, int64_t position,
                uint32_t *first);
bool flank_right(const struct flank_rule *rule, const struct contig_buffer *buffer,
                 int64_t position, uint32_t *end);

/* The most sites before a core that flank_left may need. */
uint32_t flank_most_needed(const struct flank_rule *rule);

#endif
