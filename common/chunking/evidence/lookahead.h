/* A variant file's records, read a block ahead so that each call can be judged by those around it:
 * whether its sample is really haploid there, and whether a call without reads was imputed. */
#ifndef COALPIPE_CHUNKING_EVIDENCE_LOOKAHEAD_H
#define COALPIPE_CHUNKING_EVIDENCE_LOOKAHEAD_H

#include "chunking/evidence/doubling.h"
#include "formats/vcf/variant_file.h"

/* As --ploidy lists them. */
enum ploidy_choice { PLOIDY_AUTO, PLOIDY_HAPLOID, PLOIDY_AS_WRITTEN };

struct lookahead {
    struct variant_file *file;
    const char *contig; /* of the record at hand, after a peek */
    int64_t position;
    uint32_t most_doubled;
    double least_log_chance; /* of all tests for doubled samples */

    enum ploidy_choice ploidy;
    struct doubling doubling;
    struct record_run queue;
    size_t judged;          /* of the first records in the queue */
    size_t rest, last_rest; /* records to pass before the verdict is tried again */
    size_t size;            /* of the queue's records, in bytes */
    const char *judged_contig;
    bool undecoded; /* the file's current record comes after the queue's */
};

/* Borrows the file, whose samples have been chosen. */
void lookahead_init(struct lookahead *ahead, struct variant_file *file, enum ploidy_choice ploidy,
                    bool needs_phase);
void lookahead_free(struct lookahead *ahead);

/* Have a record at hand: 1, or 0 at the end of the file, or -1. */
int lookahead_peek(struct lookahead *ahead);
/* Move past it. The second returns it, to be used or changed until the next call; or NULL after
 * reporting. */
void lookahead_skip(struct lookahead *ahead);
struct record *lookahead_take(struct lookahead *ahead);

/* After a take: is it known that the next record lies elsewhere? */
static inline bool lookahead_moves_on(const struct lookahead *ahead, const struct record *taken)
{
    return ahead->queue.count && run_record(&ahead->queue, 0)->position != taken->position;
}

/* Are three in four of the coming records complete, and of rare alleles? 1 or 0, or -1. */
int lookahead_is_sparse(struct lookahead *ahead);

/* As variant_file_seek. */
int lookahead_seek(struct lookahead *ahead, const char *contig, int64_t position);

#endif
