/* Curves as tables: coalpipe's own, and those of MSMC2 and Relate. */
#ifndef COALPIPE_ANALYSIS_HISTORY_PRINT_H
#define COALPIPE_ANALYSIS_HISTORY_PRINT_H

#include "base/output.h"
#include "popgen/history.h"

#define HISTORY_LAYOUTS "table|msmc2|relate"
enum history_layout { LAYOUT_TABLE, LAYOUT_MSMC2, LAYOUT_RELATE };

struct band {
    double lower, upper;
};

/* Borrows all that it points to. The first epoch may start after generation 0. */
struct printed_curve {
    uint32_t a, b; /* populations, with a <= b */
    struct sizes sizes;
    const struct band *bands; /* one for each epoch; NULL for a history that was only read */
};

struct printed_history {
    const char *const *populations;
    const struct printed_curve *curves;
    uint32_t population_count, curve_count;
    double mu;
    double generation_time; /* to print years; or 0 */
};

void print_history(struct output *out, const struct printed_history *history,
                   enum history_layout layout);

#endif
