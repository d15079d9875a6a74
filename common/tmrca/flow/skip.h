/* Locus skipping: where the flow takes each node of the grid over a stretch of given scaled genetic
 * length. The published tables are for one rho, by length in bp, and hold the emissions too. These
 * hold the flow alone, for a ladder of lengths, and so serve any map, any mask and any theta. */
#ifndef COALPIPE_TMRCA_FLOW_SKIP_H
#define COALPIPE_TMRCA_FLOW_SKIP_H

#include "tmrca/flow/field.h"

/* A density's entropy is at most the prior's if its shape is at least m^2 P(w), where m > 1 is its
 * mean and w^2 = 1 - 1/m^2. This cubic has the value and slope of P at both ends, 0 and 1, and is
 * within 0.05% of it. */
#define ENTROPY_P1 1.2452089 /* (pi^2/6 - 1)^(-1/2) */
#define ENTROPY_P2 (3 * ENTROPY_RISE - ENTROPY_TURN)
#define ENTROPY_P3 (ENTROPY_TURN - 2 * ENTROPY_RISE)
#define ENTROPY_RISE (2.3114547 /* 2 pi/e */ - 1 - ENTROPY_P1)
#define ENTROPY_TURN (4.0 / 3 - ENTROPY_P1)

/* With x and y the place in a cell along the mean and the CV, from 0 to 1, the changes in log2
 * shape and log2 rate are t[0] + x t[2] and t[1] + x t[3], where t = base + y slope. */
struct skip_cell {
    float base[4], slope[4];
};

/* A density's place on an axis is origin + scale log2(value), from 0 to `last`. */
struct skip_axis {
    float origin, scale, last;
};

struct skip_tables {
    struct skip_axis mean, shape;
    float least_mean, most_mean, most_shape;
    size_t columns, nodes;
    struct skip_cell *cells; /* [level][mean][CV], each by its lowest node */
};

/* One look-up: the table's changes, times `scale`. */
struct skip {
    const struct skip_cell *cells;
    float scale;
};

void skip_tables_init(struct skip_tables *tables, const struct flow_field *field);
void skip_tables_free(struct skip_tables *tables);

/* For a stretch whose rho, summed over its bases, is `rho`. */
struct skip skip_over(const struct skip_tables *tables, float rho);

#endif
