/* From a VCF and the options of vcf2pairs to a stream's header, chunks and batches of pairs:
 *
 *     struct feed *feed = feed_open(&(struct feed_options){.path = "data.vcf.gz"});
 *     while (feed_chunk(feed, &chunk) > 0)
 *         while (feed_batch(feed, &batch)) ...
 *     feed_close(feed);
 */
#ifndef COALPIPE_INPUT_FEED_H
#define COALPIPE_INPUT_FEED_H

#include "input/rates.h"
#include "pairs/chooser.h"

/* Each field is the option of its name in vcf2pairs(1); zero or NULL is not given. */
struct feed_options {
    const char *path;
    int threads;
    struct rate_options rates;
    struct pair_options pairs;
    const char *region, *samples, *samples_file;
    bool force_samples;
    struct strings include, exclude;
    const char *sample_masks, *ancestral;
    int64_t stride, chunk_sites;
    int ploidy; /* an enum ploidy_choice */
    bool at_sites, dosages, keep_gaps;
};

struct feed;

/* Reads enough of the data to settle the header. Borrows the options' strings. */
struct feed *feed_open(const struct feed_options *options);
void feed_close(struct feed *feed);

/* The feed owns it. */
struct header *feed_header(struct feed *feed);

/* Returns 1, or 0 at the end, or -1 after reporting. `chunk` is zeroed or holds an earlier chunk,
 * which is freed. */
int feed_chunk(struct feed *feed, struct chunk *chunk);

/* Fill in the count, role and pairs of the chunk's next batch; false if there is none. */
bool feed_batch(struct feed *feed, struct batch *batch);

/* After the last chunk: say on stderr what was used, skipped and assumed. */
void feed_report(const struct feed *feed);

/* After the last chunk: the rates that all the data imply, in their plainest terms. */
struct rate_options feed_estimate(const struct feed *feed);

#endif
