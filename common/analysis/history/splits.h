/* When two populations split: the time at which the rate of coalescence across them is half of the
 * mean of their own. */
#ifndef COALPIPE_ANALYSIS_HISTORY_SPLITS_H
#define COALPIPE_ANALYSIS_HISTORY_SPLITS_H

#include "analysis/history/curve.h"

/* In generations. 0 if the rate is over a half as far as the data go. */
struct split {
    double time, lower, upper;
};

struct split curve_split(const struct curve *across);

#endif
