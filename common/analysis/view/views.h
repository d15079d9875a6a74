/* The ways in which pairs-view shows a stream. Each returns 0, or -1 after reporting. */
#ifndef COALPIPE_ANALYSIS_VIEW_VIEWS_H
#define COALPIPE_ANALYSIS_VIEW_VIEWS_H

#include "analysis/view/tracks.h"

/* The header and a count of the contents, whatever they are. */
int view_brief(const char *path, struct output *out);

/* A row for each pair at each point. */
int view_listing(struct view *view, bool shape_and_rate);

#define ARRAY_VALUES "tmrca|lower|upper|shape|rate|breakpoint"
enum array_value {
    VALUE_TMRCA,
    VALUE_LOWER,
    VALUE_UPPER,
    VALUE_SHAPE,
    VALUE_RATE,
    VALUE_BREAKPOINT
};

/* A NumPy array of pairs by points. The tables that label its rows and columns may be NULL. */
int view_array(struct view *view, enum array_value value, struct output *pair_labels,
               struct output *position_labels);

/* Expected breakpoints per pair and bp, in windows. */
int view_breakpoint_rate(struct view *view, int64_t window);

#endif
