/* What a run used, skipped and assumed, for the closing lines on stderr. Zeroed is empty. */
#ifndef COALPIPE_CHUNKING_TOTALS_H
#define COALPIPE_CHUNKING_TOTALS_H

#include "chunking/diversity.h"
#include "chunking/locus.h"

struct totals {
    uint64_t chunks, contigs, most_pairs;
    const char *contig; /* the latest */
    uint64_t variants[VARIANT_STATUSES], polarities[POLARITY_HIGH + 1];
    uint64_t sites, calls, missing_calls, beyond_map;
    uint32_t most_haploid;
    struct diversity diversity;
    int64_t masked_bp, uncalled_bp, failing_bp;

    uint64_t gaps;
    int64_t gap_bp;
    struct {
        const char *contig;
        struct interval where;
    } longest_gap, longest_run; /* without a site: left out, and kept */
    struct names unmapped;      /* contigs with sites that the map lacks */
};

void totals_free(struct totals *totals);

/* Count a chunk that was made from `buffer`. */
void totals_add(struct totals *totals, const struct chunk *chunk,
                const struct contig_buffer *buffer);

void totals_report(const struct totals *totals, const struct header *header,
                   const struct loader *loader);

#endif
