/* One curve: the sizes, or half the inverse rates of coalescence, of one pairing. */
#ifndef COALPIPE_ANALYSIS_HISTORY_CURVE_H
#define COALPIPE_ANALYSIS_HISTORY_CURVE_H

#include "analysis/history/changes.h"
#include "analysis/history/gather.h"

enum { EPOCHS_A_DECADE = 12 };
#define BAND_DEVIATIONS 1.96

struct curve {
    const char *names[2]; /* borrowed */
    double age;           /* the generation at which its time starts */
    double morgans;
    bool own_pairs;
    struct smc smc;
    double parameters[MOST_PARAMETERS];
    double baseline[MOST_CURVE_EPOCHS]; /* across populations, their mean rate as a log size */

    /* What the fit adds. The epochs that the data speak of are from `first` to before `end`. */
    struct curve_posterior posterior; /* of its levels */
    uint32_t first, end;
};

/* Set the epochs, and where the fit starts. A curve across groups needs theirs to be fitted. */
void curve_start(struct curve *curves, uint32_t number, const struct gathered *gathered,
                 const struct lineages *lineages);

/* Of the branches that part a pair at each time, the share whose mutations the file kept. It
 * depends on the sizes. */
void curve_find_visible(struct curve *curve, const struct lineages *lineages, struct kept kept);

/* What the prior is on: the log size less the baseline; or across populations, the root of the
 * relative rate of coalescence, less 1. */
double curve_level(const struct curve *curve, uint32_t epoch);

/* The posterior mean and its band. */
struct log_sizes {
    double size, lower, upper;
};
struct log_sizes curve_estimate(const struct curve *curve, uint32_t epoch);

/* The log size at a generation, counted from the present. */
double curve_log_size(const struct curve *curve, double generation);

#endif
