/* The population's sizes, where the user gives none. */
#ifndef COALPIPE_CHUNKING_ESTIMATE_H
#define COALPIPE_CHUNKING_ESTIMATE_H

#include "chunking/ascertainment.h"
#include "chunking/diversity.h"

struct population_evidence {
    const struct loader *loader;
    const struct diversity *diversity;
    const struct site_statistics *statistics; /* of the same sequence */
    const struct ascertainment *ascertainment;
    const struct header *header; /* for its samples' ages */
};

/* Sets the options `ne` and `sizes`, whose text is added to `texts`. Returns 0, or -1 after
 * reporting that the data cannot tell. */
int estimate_sizes(struct rate_options *options, struct population_evidence evidence,
                   struct strings *texts);

#endif
