/* A run of datevar: from streams of TMRCAs or summaries to ages, or to a further summary. */
#ifndef COALPIPE_ANALYSIS_AGES_RUN_H
#define COALPIPE_ANALYSIS_AGES_RUN_H

#include "analysis/ages/listing.h"
#include "analysis/ages/variant_run.h"

enum age_rule { RULE_CALIBRATED, RULE_PAPER, RULE_GENOTYPES, RULE_BEST };
#define AGE_RULES "calibrated|paper|genotypes"

struct age_options {
    struct variant_options variants;
    int rule, format;
    double generation_time; /* or 0 */
};

/* Returns 0, or -1 after reporting. */
int date_variants(const struct age_options *options, const struct cli_args *args);

#endif
