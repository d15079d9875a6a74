/* What a run used, skipped and assumed, for the closing lines on stderr. Zeroed is empty. */
#ifndef COALPIPE_INPUT_ACCOUNT_H
#define COALPIPE_INPUT_ACCOUNT_H

#include "input/diversity.h"
#include "input/locus.h"

struct account {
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

void account_free(struct account *account);

/* Count a chunk that was made from `stretch`. */
void account_chunk(struct account *account, const struct chunk *chunk,
                   const struct stretch *stretch);

void account_report(const struct account *account, const struct header *header,
                    const struct loader *loader);

#endif
