/* What datevar and selectvar share: reading TMRCAs or summaries into each variant's tallies,
 * writing a further summary, and listing the variants that were asked for. Either reads the other's
 * summaries. Functions return 0, or -1 after reporting. */
#ifndef COALPIPE_ANALYSIS_AGES_VARIANT_RUN_H
#define COALPIPE_ANALYSIS_AGES_VARIANT_RUN_H

#include "analysis/ages/dating.h"
#include "analysis/ages/networks.h"
#include "analysis/ages/wanted.h"
#include "base/cli.h"
#include "stream/summary.h"

struct variant_options {
    const char *output, *sites;
    bool partial, allow_gaps;
};

struct variant_run {
    const struct variant_options *options;
    struct merge merge;
    struct summary_source source;
    struct provenance provenance;
    size_t strata, parts; /* of tallies in each summary; and the summaries added to this chunk */
    struct dating dating;
    struct wanted wanted; /* empty for all variants */
    uint64_t contigs;     /* so far */
    char *contig;         /* of the last chunk, and where its requests have got to */
    size_t cursor;
};

/* `run` is zeroed. Close it even if opening fails. */
int variant_run_open(struct variant_run *run, const struct variant_options *options,
                     const struct cli_args *args);
void variant_run_close(struct variant_run *run);

int variant_run_summarise(struct variant_run *run, const char *command);

/* For each chunk, once it is tallied: `estimate`, then `row` for each variant that is listed, then
 * `flush` unless that is NULL. Rows of absent variants may follow the last flush. */
struct variant_lister {
    void *context;
    int (*estimate)(void *context);
    void (*row)(void *context, const struct age_row *row, uint32_t target); /* or NO_INDEX */
    int (*flush)(void *context);
    bool tallies_unwanted;
};

int variant_run_list(struct variant_run *run, const struct variant_lister *lister);

#endif
