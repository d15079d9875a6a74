/* Samples that are written as diploids but have one haplotype: inbred lines, selfers, haploids,
 * pseudo-haploid calls, and males on X.
 *
 * A diploid can be homozygous for megabases too. But under random mating its two haplotypes are no
 * more alike than any other two, so pairs across samples show how often that happens by chance. */
#ifndef COALPIPE_CHUNKING_EVIDENCE_DOUBLING_H
#define COALPIPE_CHUNKING_EVIDENCE_DOUBLING_H

#include "formats/vcf/record.h"
#include "popgen/limits.h"

/* Records in a row, of which the first is at[first], and whose indices wrap round. */
struct record_run {
    struct record *at;
    size_t capacity, first, count; /* the capacity is a power of two */
};

static inline struct record *run_record(const struct record_run *run, size_t index)
{
    return &run->at[(run->first + index) & (run->capacity - 1)];
}

/* Does the record say anything of heterozygosity? */
static inline bool is_informative(const struct record *record)
{
    return !record->filter && record->heterozygosity > 0;
}

/* Rows have a bit at each sample's second haplotype. */
struct doubling {
    uint32_t samples;
    size_t words;
    bool needs_phase;
    uint64_t *doubled; /* the verdict in force */
    uint32_t count;

    uint64_t *candidates, *best, *barred, *homozygous_phased;
    struct sample_tally *tallies;
};

void doubling_init(struct doubling *doubling, uint32_t samples, bool needs_phase);
void doubling_free(struct doubling *doubling);

/* Or an organelle's: a contig that some samples may well have only once. */
bool is_sex_chromosome(const char *contig);

/* What a run of records says of the samples that are homozygous throughout. */
struct doubling_test {
    double log_chance;  /* base 10, that as many diploids would be; 0 if there are too few */
    bool needs_longest; /* they may be inbred diploids: only the longest run can tell */
    bool runs_end;      /* as those of inbred diploids do, in many other samples */
};

/* Leaves those samples in `candidates`. */
struct doubling_test doubling_test(struct doubling *doubling, const struct record_run *run);

/* How the records contradict the verdict: in some of its samples, or in most. */
enum contradiction { NOT_CONTRADICTED, CONTRADICTED_IN_SOME, CONTRADICTED_IN_MOST };
enum contradiction doubling_contradiction(struct doubling *doubling, const struct record_run *run);

/* Make the doubled samples haploid. Their heterozygotes become missing calls, as do all the calls
 * of one that is as heterozygous in this run as a diploid. */
void doubling_apply(struct doubling *doubling, const struct record_run *run);

#endif
