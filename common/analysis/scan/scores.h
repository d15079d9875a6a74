/* The rows of a scan, with their tests and ranks. Functions return 0, or -1 after reporting. */
#ifndef COALPIPE_ANALYSIS_SCAN_SCORES_H
#define COALPIPE_ANALYSIS_SCAN_SCORES_H

#include "analysis/scan/test.h"
#include "analysis/selection/significance.h"

/* Each window has a row in every series: the groups, and then the contrasts between two. */
struct series {
    char *name;     /* NULL without populations */
    uint32_t group; /* whose figures these are */
    uint32_t less;  /* in a contrast, the group whose figures are taken from them; or NO_INDEX */
    struct significance *significance;
    double *ranked; /* its scores at the first threshold, from the highest */
    size_t scored, capacity;
};

struct score {
    struct window window;
    size_t series;
    float surprise; /* NaN if there is no test */
    uint32_t best;  /* of the ages */
    double figures[MOST_FIGURES];
};

struct scoring {
    struct strings contrasts; /* each as A,B */
    int control;
    bool ranks, tests; /* which are wanted */
    trial_observer *observer;
    void *context;
};

struct scores {
    const struct scan_settings *settings;
    const struct scoring *scoring;
    const struct strings *contigs;
    struct series *series;
    size_t series_count;
    bool calibrated, any_tested;
    struct spool rows;
};

/* Borrows the settings and the scoring. Free the scores even if opening fails. */
int scores_open(struct scores *scores, const struct scan_settings *settings,
                const struct scoring *scoring, bool calibrated);
void scores_free(struct scores *scores);

/* Score all the windows, which are finished, and are borrowed from then on. */
int scores_make(struct scores *scores, struct windows *windows, const struct header *header);

/* After spool_rewind on the rows; false at their end. */
bool scores_next(struct scores *scores, struct score *score);

struct rank {
    double place; /* 1 for the highest; equal scores share the better place */
    double top;   /* the share of scored windows that are at least as high */
};

/* Both give NaN for no score. */
struct rank rank_of(const struct scores *scores, const struct score *score);
struct verdict verdict_of(const struct scores *scores, const struct score *score);

#endif
