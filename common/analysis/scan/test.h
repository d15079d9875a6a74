/* Whether a window's share of recent pairs is more than neutrality allows. A network, fitted by
 * tools/fit/selection.sh, gives its null distribution in the window's circumstances. */
#ifndef COALPIPE_ANALYSIS_SCAN_TEST_H
#define COALPIPE_ANALYSIS_SCAN_TEST_H

#include "analysis/scan/windows.h"
#include "analysis/selection/null.h"

enum { WINDOW_FEATURES = 24 };
extern const struct mlp WINDOW_NULL_NETWORK;

/* One group's share in one window at one age. */
struct trial {
    float features[WINDOW_FEATURES];
    float statistic, least_scale; /* as null_surprise takes them */
};

/* Sees every trial, for fitting. */
typedef void trial_observer(void *context, const struct trial *trial);

struct window_tester {
    const struct scan_settings *settings;
    const struct header *header;
    struct baseline baseline;
    double coalescent[MOST_THRESHOLDS]
                     [3]; /* time by a third of each age, by it, and by thrice it */
    double tests;         /* the independent ones that all the ages amount to */
    double kept_deficit, sample_age;
    trial_observer *observer;
    void *context;

    /* The trials that wait for the network, and where their surprises go. */
    mlp_row *values;
    size_t waiting;
    float statistics[MLP_BLOCK], least_scales[MLP_BLOCK], *places[MLP_BLOCK];
};

/* Borrows all three. */
void window_tester_init(struct window_tester *tester, const struct scan_settings *settings,
                        const struct header *header, const struct blocks *blocks);
void window_tester_free(struct window_tester *tester);

/* The baseline must have been moved to the window. By the next flush, `surprises` has one for each
 * group and age, which is NaN if there is no test. */
void test_window(struct window_tester *tester, const struct window *window, const double *figures,
                 float *surprises);
void window_tester_flush(struct window_tester *tester);

#endif
