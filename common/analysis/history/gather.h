/* One pass over a stream of pairs, which keeps all that the fits need. */
#ifndef COALPIPE_ANALYSIS_HISTORY_GATHER_H
#define COALPIPE_ANALYSIS_HISTORY_GATHER_H

#include "analysis/history/groups.h"
#include "analysis/history/scores.h"
#include "stream/merge.h"

/* The pairs within a group, or across two. */
struct pairing {
    uint32_t a, b;
    struct tracks tracks;
};

struct gathered {
    const struct header *header; /* borrowed */
    struct group *groups;
    struct pairing *pairings; /* each group's own comes first, under its number */
    uint32_t group_count, pairing_count, blocks;
    double step_morgans;
    double block_steps[MOST_BLOCKS];
};

struct gather_options {
    bool sizes_only, allow_thinned;
    int threads;
};

/* Free the result even after a failure. */
int gather(struct gathered *gathered, struct merge *merge, const struct gather_options *options);
void gathered_free(struct gathered *gathered);

#endif
