/* The pairs and the stretch of a stream that the user wants to see. */
#ifndef COALPIPE_ANALYSIS_VIEW_SELECTION_H
#define COALPIPE_ANALYSIS_VIEW_SELECTION_H

#include "formats/bed.h"
#include "formats/roster.h"
#include "stream/pair_index.h"

struct selection_options {
    struct strings pairs; /* each "A,B", or a sample for its own two haplotypes */
    const char *pairs_file, *samples, *samples_file, *region;
};

struct selection {
    struct roster roster;
    bool *wanted;            /* per haplotype */
    struct pair_index pairs; /* none for any */
    bool *seen;              /* per pair above */
    const char *region;      /* as given, or NULL for everywhere */
    struct bed regions;
};

/* Free the selection even if this fails. */
int selection_init(struct selection *selection, const struct selection_options *options,
                   const struct header *header);
void selection_free(struct selection *selection);

/* Also remembers that the pair was seen. */
bool selection_takes(struct selection *selection, struct pair pair);
bool selection_holds(const struct selection *selection, const char *contig, int64_t position);

/* Returns 0, or -1 after naming a pair that was asked for and never seen. */
int selection_expect_seen(const struct selection *selection);

#endif
