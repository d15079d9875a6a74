/* A run of selectvar: from streams of TMRCAs or summaries to a table, or to a further summary. */
#ifndef COALPIPE_ANALYSIS_SELECTION_RUN_H
#define COALPIPE_ANALYSIS_SELECTION_RUN_H

#include "analysis/ages/variant_run.h"

/* `control` is an enum control. Returns 0, or -1 after reporting. */
int select_variants(const struct variant_options *options, int control,
                    const struct cli_args *args);

#endif
