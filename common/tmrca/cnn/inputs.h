/* What a network is shown. The channels of each set are listed in coalpipe-model(5).
 * Every input is a function of the chunk, the pair and the site alone, whatever the window. */
#ifndef COALPIPE_TMRCA_CNN_INPUTS_H
#define COALPIPE_TMRCA_CNN_INPUTS_H

#include <stdbool.h>
#include <stddef.h>

#include "tmrca/cnn/layout.h"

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
    INPUT_FREQUENCY,
    INPUT_LOG_CARRIERS,
    INPUT_LOG_OTHERS,
    INPUT_SINGLETON,
    INPUT_UNPOLARISED,
    INPUT_UNCERTAINTY,
    INPUT_THETA_LEFT,
    INPUT_THETA_RIGHT,
    INPUT_RHO_LEFT,
    INPUT_RHO_RIGHT,
    INPUT_BROKEN,
    INPUT_BROKEN_SHARE,
    INPUT_HAPLOTYPES,
    INPUT_PRIOR,
    INPUT_REGION_SINGLETONS = INPUT_PRIOR + PRIOR_QUANTILES,
    INPUT_REGION_DIVERSITY,
    INPUT_REGION_THETA,
    INPUT_REGION_RHO,
    INPUT_REGION_STRAYS,
    INPUT_REGION_CONFLICTS,
    INPUT_WALKS,
    INPUT_EDITION_2 = INPUT_WALKS + WALKS * WALK_CHANNELS,
    INPUT_LOST = INPUT_EDITION_2,
    INPUT_LOST_COPIES,
    INPUT_LOST_FREQUENCY,
    INPUT_WRONG_ANCESTRAL,
    INPUT_SAMPLE_AGE,
    INPUT_FILTER_SHAPE,
    INPUT_FILTER_RATE,
    INPUT_FILTER_SHOCK,
    INPUT_PART,
    SITE_CHANNELS
};

/* The streams of cnn-tmrca record these numbers. */
enum input_kind { INPUTS_SEQUENCE, INPUTS_ARRAY, INPUTS_PUBLISHED, INPUTS_HAPLOTYPES, INPUT_KINDS };
extern const char *const INPUT_KIND_NAMES[INPUT_KINDS];

enum { LAST_EDITION = 2, LEAST_REACH = 12, MOST_REACH = 96, MOST_BIN_PARTS = 16 };

struct input_set {
    enum input_kind kind;
    size_t edition;
    size_t reach; /* of the walks, in sites */
    size_t parts; /* of a bin that is a step; 0 for a bin at each site */
};

/* What a set is unless an architecture says otherwise. */
static inline struct input_set plain_inputs(enum input_kind kind)
{
    return (struct input_set){kind, 1, MOST_REACH, 0};
}

static inline bool inputs_are_published(const struct input_set *set)
{
    return set->kind == INPUTS_PUBLISHED || set->kind == INPUTS_HAPLOTYPES;
}

static inline bool inputs_use_filter(const struct input_set *set)
{
    return set->kind == INPUTS_SEQUENCE;
}

/* How many sets of outputs the pair tower has for each bin. */
static inline size_t bin_slots(const struct input_set *set)
{
    return set->parts ? set->parts : 1;
}

size_t pair_channels(const struct input_set *set);
size_t site_channels(const struct input_set *set);
const char *pair_channel_name(const struct input_set *set, size_t channel);
const char *site_channel_name(size_t channel);

/* Channels in host memory, `pitch` floats apart. */
struct channels {
    float *data;
    size_t pitch;
};

static inline float *line_of(struct channels lines, size_t channel)
{
    return lines.data + channel * lines.pitch;
}

/* Of sites, bins or steps. */
struct span {
    size_t first, end;
};

/* With `margin` more on each side, of `count` in all. An empty span stays so. */
static inline struct span span_widen(struct span span, size_t margin, size_t count)
{
    if (span.first == span.end) return span;
    return (struct span){span.first > margin ? span.first - margin : 0,
                         span.end + margin < count ? span.end + margin : count};
}

#endif
