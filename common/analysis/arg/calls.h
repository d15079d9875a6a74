/* Mending a panel's calls from the haplotypes that match longest. `sites` are the chunk's. */
#ifndef COALPIPE_ANALYSIS_ARG_CALLS_H
#define COALPIPE_ANALYSIS_ARG_CALLS_H

#include "analysis/arg/panel.h"

/* Fill in the rows where `missing`, which has their shape, says. The columns need not exist. */
void calls_impute(struct panel *panel, const struct site *sites, const uint64_t *missing);

/* Change each allele that an error or a second mutation explains far better than two
 * recombinations do, in the rows, columns and counts. */
void calls_correct(struct panel *panel, const struct site *sites);

#endif
