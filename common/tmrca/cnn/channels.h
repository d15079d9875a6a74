/* The layouts of the input sets, and the functions that fill them; for inputs.c and its parts. */
#ifndef COALPIPE_TMRCA_CNN_CHANNELS_H
#define COALPIPE_TMRCA_CNN_CHANNELS_H

#include <math.h>
#include <string.h>

#include "simd/isa.h"
#include "tmrca/cnn/inputs.h"

enum published_channel {
    PUBLISHED_FIRST,  /* XOR, or the first haplotype */
    PUBLISHED_SECOND, /* AND, or the second */
    PUBLISHED_CENTIMORGANS,
    PUBLISHED_BASES,
    PUBLISHED_MAF,
    PUBLISHED_IBS,
    PUBLISHED_CHANNELS
};

/* A link compares a site that the pair carries with its nearest neighbour of one genotype. */
enum link_channel { LINK_CONFLICT, LINK_CARRIER, LINK_OTHER, LINK_CORRELATION, LINK_CHANNELS };
enum link { LINK_LAST_XOR, LINK_NEXT_XOR, LINK_LAST_AND, LINK_NEXT_AND, LINKS };

enum pair_channel {
    PAIR_NEITHER,
    PAIR_XOR,
    PAIR_AND,
    PAIR_FILTER_MEAN,
    PAIR_FILTER_SHAPE,
    PAIR_THETA_LEFT,
    PAIR_THETA_RIGHT,
    PAIR_RHO_LEFT,
    PAIR_RHO_RIGHT,
    PAIR_RAREST_SHARED,
    PAIR_LINKS,
    PAIR_CHANNELS = PAIR_LINKS + LINKS * LINK_CHANNELS
};

/* A walk goes outwards from a site, giving ever less weight to the sites that it passes. */
enum walk_channel {
    WALK_THETA_LEFT,
    WALK_THETA_RIGHT,
    WALK_RHO,
    WALK_IDENTICAL,
    WALK_CORRELATED,
    WALK_ANCESTRAL,
    WALK_CONFLICT,
    WALK_AMONG_CARRIERS,
    WALK_BETWEEN,
    WALK_AMONG_OTHERS,
    WALK_CHANNELS
};
enum { WALKS = 4, PRIOR_QUANTILES = 5 };

enum site_channel {
    SITE_FREQUENCY,
    SITE_LOG_CARRIERS,
    SITE_LOG_OTHERS,
    SITE_SINGLETON,
    SITE_UNPOLARISED,
    SITE_UNCERTAINTY,
    SITE_THETA_LEFT,
    SITE_THETA_RIGHT,
    SITE_RHO_LEFT,
    SITE_RHO_RIGHT,
    SITE_BROKEN,
    SITE_BROKEN_SHARE,
    SITE_HAPLOTYPES,
    SITE_PRIOR,
    SITE_REGION_SINGLETONS = SITE_PRIOR + PRIOR_QUANTILES,
    SITE_REGION_DIVERSITY,
    SITE_REGION_THETA,
    SITE_REGION_RHO,
    SITE_REGION_STRAYS,
    SITE_REGION_CONFLICTS,
    SITE_WALKS,
    SITE_CHANNELS = SITE_WALKS + WALKS * WALK_CHANNELS
};

/* A quarter of log2(x), to within 0.002, for a positive normal x: about the scale on which a layer
 * learns well. It vectorises, and is the same on every host. */
static inline float squeeze(float x)
{
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    float fraction = (float)(bits & 0x7FFFFF) * 0x1p-23F;
    return ((float)(bits - 0x3F800000) * 0x1p-23F + 0.3466F * fraction * (1 - fraction)) / 4;
}

static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

/* The count of the rarest of two sites' four gametes, given the count of the double carriers. If
 * both sites are polarised, the root is one more that carries neither. */
static inline float rarest_gamete(float both, float first, float second, float all, float root)
{
    return lesser(lesser(both, all - first - second + both + root), lesser(first, second) - both);
}

static inline int shared_carriers(const struct panel *panel, size_t first, size_t second)
{
    const uint64_t *a = panel->columns + first * panel->words;
    const uint64_t *b = panel->columns + second * panel->words;
    int count = 0;
    for (size_t w = 0; w < panel->words; w++) count += __builtin_popcountll(a[w] & b[w]);
    return count;
}

/* A pair's calls at the 64 sites of one word. A site with a missing call is in no other set. */
struct calls {
    uint64_t first, differ, share, missing;
};

static inline struct calls calls_at(const struct chunk *chunk, struct pair pair, size_t word)
{
    uint64_t a = chunk_bits(chunk, chunk->carriers, pair.a)[word];
    uint64_t b = chunk_bits(chunk, chunk->carriers, pair.b)[word], missing = 0;
    if (chunk->missing)
        missing = chunk_bits(chunk, chunk->missing, pair.a)[word] |
                  chunk_bits(chunk, chunk->missing, pair.b)[word];
    return (struct calls){a & ~missing, (a ^ b) & ~missing, a & b, missing};
}

/* The nearest site before `site`, or -1, and from `site` on, or the number of sites, at which both
 * haplotypes carry the allele (`shared`) or only one does. */
ptrdiff_t last_carried(const struct chunk *chunk, struct pair pair, bool shared, size_t site);
size_t next_carried(const struct chunk *chunk, struct pair pair, bool shared, size_t site);

/* In these, site `span.first` goes to the start of the lines. */
void published_inputs(const struct panel *panel, struct pair pair, struct span span,
                      struct sheet to);
typedef void pair_inputs_fn(const struct panel *panel, const struct track *track, struct span span,
                            struct sheet to);
ISA_DECLARE(pair_inputs_fn, pair_inputs);

/* Fill in the site channels; describe_sites calls compare_sites for those that compare sites. */
typedef void compare_sites_fn(struct panel *panel);
ISA_DECLARE(compare_sites_fn, compare_sites);
void describe_sites(struct panel *panel, const struct header *header);
void describe_frequency(struct sheet at_site, double carriers, double called, double haplotypes);

#endif
