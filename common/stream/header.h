/* What a stream says once, at its start. The format is in coalpipe-stream(5). */
#ifndef COALPIPE_STREAM_HEADER_H
#define COALPIPE_STREAM_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"
#include "base/memory.h"

enum { MOST_SAMPLES = 1 << 20, MOST_EPOCHS = 1 << 16, MOST_SHARDS = 1 << 20 };
enum { MOST_POPULATIONS = 1000, MOST_KEPT_KNOTS = 64 };

#define NO_INDEX UINT32_MAX

enum content { CONTENT_PAIRS, CONTENT_CHECKPOINTS, CONTENT_TMRCAS, CONTENT_SUMMARY, CONTENTS };

enum pair_choice {
    PAIRS_ALL,
    PAIRS_WITHIN,  /* the two haplotypes of each sample */
    PAIRS_AGAINST, /* one group of samples against the others */
    PAIRS_LISTED,
    PAIRS_RANDOM,
    PAIRS_NEAR, /* local near neighbours and random pairs; see batch.role */
    PAIR_CHOICES
};

/* Do the plain pairs stand for all of them? */
static inline bool is_fair_sample(enum pair_choice pairs)
{
    return pairs == PAIRS_ALL || pairs == PAIRS_RANDOM || pairs == PAIRS_NEAR;
}

/* What batches of TMRCAs hold beside the mean. */
enum plane { PLANE_SHAPE = 1, PLANE_BREAKPOINT = 2 };

/* The diploid size from `generation` back to the next epoch. */
struct epoch {
    double generation, size;
};

/* Zeroed is none. */
struct populations {
    struct strings names;
    uint32_t *of_sample; /* NO_INDEX for a sample in none */
};

/* How the variants were found. Streams of version 1 do not say. */
enum design { DESIGN_UNKNOWN, DESIGN_SEQUENCE, DESIGN_ARRAY, DESIGNS };

/* The share that the file kept of the variants whose minor allele has `count` copies in the
 * samples. It is linear between knots, the first knot's below them, and 1 from one copy above the
 * last. */
struct kept_knot {
    double count, share;
};

/* Which of the population's parameters were not the user's. */
#define DEFAULT_MU 1.25e-8 /* per bp and generation, where the user gives none */
#define DEFAULT_REC 1e-8
enum assumption { ASSUMED_RECOMBINATION = 1, ASSUMPTIONS = 2 };

/* Owns all that it points to. */
struct header {
    uint32_t content;
    uint32_t planes;
    char *method;       /* what made the checkpoints, TMRCAs or summary; NULL reads back as "" */
    struct bytes model; /* the method's constants, where a later stage needs them */

    double mu; /* per bp per generation */
    double ne; /* half the mean pairwise TMRCA under `history`: scaled times are in 2·ne */
    struct epoch *history; /* at least one, the first at generation 0 */
    uint32_t epochs;

    struct strings samples; /* haplotype h is copy h % 2 of sample h / 2 */
    uint32_t pair_choice;
    uint64_t pair_digest; /* differs between runs that chose other pairs in the same way */
    uint32_t stride;      /* of the grid of points, in bp; 0 for none */
    uint32_t at_sites;    /* 1 if every site in a core is a point */

    struct populations populations;
    double *sample_ages; /* in generations; NULL if all are 0 */

    /* The rest may differ between the streams that make up one job. */
    uint32_t shards; /* how many the pairs are split into */
    uint32_t *held;  /* those in this stream, from 0, ascending; only summaries hold several */
    uint32_t held_count;
    char *region; /* as the user gave it, or "" */
    struct strings commands;
    uint32_t assumptions;
    uint32_t design;
    struct kept_knot *kept; /* none if nothing was lost */
    uint32_t kept_count;
    double wrong_ancestral[2]; /* the share of ancestral alleles, of low and of high confidence */
    struct bytes extra;        /* optional records that came with it, framed, to be passed on */
};

void header_free(struct header *header);

bool kept_knots_are_sound(const struct kept_knot *knots, uint32_t count);

void populations_free(struct populations *populations);
/* NO_INDEX if there is none of that name. */
uint32_t population_number(const struct populations *populations, const char *name);

static inline double haplotype_age(const struct header *header, uint32_t haplotype)
{
    return header->sample_ages ? header->sample_ages[haplotype / 2] : 0;
}

double mean_sample_age(const struct header *header);

/* Each returns 0, or -1 after naming what makes the content that is wanted, or TMRCAs at sites. */
int header_expect(const struct header *header, enum content wanted, const char *stream_name);
int header_expect_sites(const struct header *header, const char *stream_name);

static inline uint32_t header_haplotypes(const struct header *header)
{
    return 2 * (uint32_t)header->samples.count;
}

/* "SAMPLE.0", "SAMPLE.1", ... for every haplotype. The caller frees the list. */
struct strings header_haplotype_names(const struct header *header);

const char *content_name(enum content content);
const char *pair_choice_name(enum pair_choice choice);

#endif
