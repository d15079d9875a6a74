/* Which bases of a contig were observed, and in which samples, by all the evidence that there is:
 * masks, reference blocks, invariant records, missing calls, failing filters, the spacing of SNPs,
 * and the contig's length. Any other base without a site counts as shared by every pair. */
#ifndef COALPIPE_CHUNKING_EVIDENCE_COVERAGE_H
#define COALPIPE_CHUNKING_EVIDENCE_COVERAGE_H

#include "chunking/evidence/gaps.h"
#include "chunking/evidence/masks.h"
#include "formats/vcf/record.h"

/* One sample's calls in a file that lists every base. */
struct sample_coverage {
    int64_t called_end;
    struct intervals gaps;
};

struct coverage {
    struct contig_mask mask;
    struct gaps gaps;
    bool keep_gaps;
    int64_t length; /* by the header, or 0 */

    struct intervals uncalled; /* where no pair has calls */
    int64_t called_end;        /* what lies before this is settled */
    int64_t last_position;     /* of the records so far, or -1 */
    bool last_called;

    /* Blocks and runs of invariant records show that the file lists every base that it called. */
    int listing;
    int64_t record_end;
    struct interval listed;          /* the span of such records */
    struct sample_coverage *samples; /* NULL until one lacks a call there */
    bool some_behind;

    /* Set once a contig with few sites has ended. */
    bool is_short;
    struct interval extent; /* empty if nothing says how long it is */
    int64_t likely_bp;      /* in that case */
};

void coverage_init(struct coverage *coverage, const struct masks *masks, const char *contig,
                   uint32_t samples, int64_t length, bool keep_gaps);
void coverage_free(struct coverage *coverage);

/* Give it every record in order; and once a position's records are in, its SNP if it has one.
 * `called` says whether two haplotypes have a usable call there. */
void coverage_add_record(struct coverage *coverage, const struct record *record);
void coverage_add_snp(struct coverage *coverage, struct listed_snp snp, bool called);

/* After the last. If the whole contig was read, give its `sites` and their `span`. */
void coverage_finish(struct coverage *coverage, bool whole, uint32_t sites, struct interval span);

/* The sequence that is observed at all, around sites that have this span. */
struct interval coverage_extent(const struct coverage *coverage, struct interval span);

/* New sets: the part of `where` that is observed in some pair, and that is not in one sample. They
 * are final up to GAP_CONTEXT SNPs before the last. */
struct intervals coverage_observed(const struct coverage *coverage, struct interval where);
struct intervals coverage_sample_gaps(const struct coverage *coverage, uint32_t sample,
                                      struct interval where);

void coverage_forget_before(struct coverage *coverage, int64_t position);

/* The callable bp of a contig that has no records, or 0 if nothing says how long it is. */
int64_t unlisted_contig_bp(const struct masks *masks, const char *contig, uint32_t samples,
                           int64_t length);

#endif
