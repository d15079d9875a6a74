/* One variant's ages in several populations, pooled. */
#ifndef COALPIPE_ANALYSIS_AGES_POOL_H
#define COALPIPE_ANALYSIS_AGES_POOL_H

#include "analysis/ages/row.h"

/* Whether two rows at one position are of the same two alleles, in either order. */
bool same_alleles(const struct age_row *a, const struct age_row *b);

/* The result borrows the rows' text. With `paper`, or without calibrated ages, its age is the
 * midpoint of the pooled bounds. *populations is the number that the age rests on. */
struct age_row pool_rows(const struct age_row *rows, size_t count, bool paper, int *populations);

#endif
