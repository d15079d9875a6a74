/* From a VCF and the options of vcf2pairs to a stream's header, chunks and batches of pairs:
 *
 *     struct chunker *chunker = chunker_open(&(struct chunker_options){.path = "data.vcf.gz"});
 *     while (chunker_chunk(chunker, &chunk) > 0)
 *         while (chunker_batch(chunker, &batch)) ...
 *     chunker_close(chunker);
 */
#ifndef COALPIPE_CHUNKING_CHUNKER_H
#define COALPIPE_CHUNKING_CHUNKER_H

#include "chunking/ascertainment.h"
#include "chunking/loader.h"
#include "chunking/pairs/chooser.h"
#include "chunking/rates.h"

/* Each field is the option of its name in vcf2pairs(1); zero or NULL is not given. */
struct chunker_options {
    const char *path;
    int threads;
    struct rate_options rates;
    struct ascertainment_options ascertainment;
    struct pair_options pairs;
    const char *region, *samples, *samples_file;
    bool force_samples;
    struct strings include, exclude;
    const char *sample_masks, *ancestral, *populations, *sample_ages;
    int64_t stride, chunk_sites;
    int ploidy; /* an enum ploidy_choice */
    bool at_sites, dosages, keep_gaps, estimate;
};

struct chunker;

/* Reads enough of the data to settle the header. Borrows the options' strings. */
struct chunker *chunker_open(const struct chunker_options *options);
void chunker_close(struct chunker *chunker);

/* The chunker owns it. */
struct header *chunker_header(struct chunker *chunker);

/* Returns 1, or 0 at the end, or -1 after reporting. `chunk` is zeroed or holds an earlier chunk,
 * which is freed. */
int chunker_chunk(struct chunker *chunker, struct chunk *chunk);

/* Fill in the count, role and pairs of the chunk's next batch; false if there is none. */
bool chunker_batch(struct chunker *chunker, struct batch *batch);

/* After the last chunk: say on stderr what was used, skipped and assumed. */
void chunker_report(const struct chunker *chunker);

/* After the last chunk, with the option `estimate`: the options that all the data imply, in their
 * plainest terms. The chunker owns their strings. */
int chunker_estimate(struct chunker *chunker, struct chunker_options *implied);

/* For setting the limits of the guards: what they have seen so far. */
const struct ascertainment *chunker_ascertainment(const struct chunker *chunker);
const struct loader *chunker_loader(const struct chunker *chunker);

#endif
