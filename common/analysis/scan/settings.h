/* What a scan adds up: everything that must agree between the shards of one job. */
#ifndef COALPIPE_ANALYSIS_SCAN_SETTINGS_H
#define COALPIPE_ANALYSIS_SCAN_SETTINGS_H

#include <stdbool.h>

#include "stream/batch.h"

enum { MOST_THRESHOLDS = 16, MOST_STEPS_A_WINDOW = 100000 };
#define MOST_THRESHOLD 1e8 /* generations */

/* Stored in partial summaries as it stands. Bins are `step` long; a window is several of them. */
struct scan_rules {
    int64_t window, step;           /* both 1 for a row per point */
    uint16_t probabilities, tested; /* the second is 0 in summaries of 0.2.0 */
    uint32_t threshold_count;
    double thresholds[MOST_THRESHOLDS]; /* in generations */
    uint32_t group_count, membership_digest;

    /* Only if `tested`: the ages at which the share is tested, ascending. */
    uint64_t age_count;
    double ages[MOST_THRESHOLDS];
};

struct population_options {
    const char *panel;
    struct strings files, between;
};

/* A group is the pairs within a population, or between two. Without populations there is one. */
struct scan_settings {
    struct scan_rules rules;
    struct strings group_names; /* none without populations */
    uint32_t *group_samples;    /* 0 for a group between two populations */
    uint32_t population_count;
    uint32_t *populations; /* per sample, or NO_INDEX */
    uint32_t *groups;      /* per two populations, or NO_INDEX */
};

/* Set the groups of settings whose other rules are set. Returns 0, or -1 after reporting. */
int settings_set_groups(struct scan_settings *settings, const struct population_options *options,
                        const struct header *header);
/* Test the thresholds; or without `given` ones, the ages that suit the history. */
void settings_set_ages(struct scan_settings *settings, bool given, const struct header *header);
void settings_free(struct scan_settings *settings);

/* The rules and the groups, as a partial summary's settings. The caller frees them. */
struct bytes settings_encode(const struct scan_settings *settings);
/* The reverse: enough for merging summaries, but not for reading TMRCAs. False if unsound. */
bool settings_decode(struct scan_settings *settings, const struct bytes *stored);

static inline uint32_t group_of_pair(const struct scan_settings *settings, struct pair pair)
{
    if (!settings->populations) return 0;
    uint32_t a = settings->populations[pair.a / 2], b = settings->populations[pair.b / 2];
    if (a == NO_INDEX || b == NO_INDEX) return NO_INDEX;
    return settings->groups[a * settings->population_count + b];
}

#endif
