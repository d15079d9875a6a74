/* What the sites of the chosen samples say of their population and of the file. */
#ifndef COALPIPE_CHUNKING_SITE_STATISTICS_H
#define COALPIPE_CHUNKING_SITE_STATISTICS_H

#include "chunking/contig_buffer.h"
#include "popgen/rare_loss.h"
#include "popgen/wrong_ancestors.h"

struct site_statistics {
    struct spectrum spectrum; /* whose `mutations` are left to the owner */
    uint64_t sites;
    struct unfolded unfolded[2]; /* by ancestral alleles of low and of high confidence */
    struct sharing sharing;
};

/* `haplotypes` have a call, typically. */
void site_statistics_init(struct site_statistics *statistics, uint32_t haplotypes);
void site_statistics_free(struct site_statistics *statistics);

/* Add the part of a buffer that lies in `where`. Sharing is looked at if `all_sites`, the number
 * that will be added in all, is not 0. */
void site_statistics_add(struct site_statistics *statistics, const struct contig_buffer *buffer,
                         struct interval where, uint64_t all_sites);

#endif
