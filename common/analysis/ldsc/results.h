/* The tables that ldsc-h2 writes. */
#ifndef COALPIPE_ANALYSIS_LDSC_RESULTS_H
#define COALPIPE_ANALYSIS_LDSC_RESULTS_H

#include "analysis/ldsc/overlap.h"
#include "analysis/ldsc/regression.h"
#include "base/output.h"

struct trait {
    const char *path, *name;
    struct fit fit;
};

struct study {
    const struct reference *reference;
    const struct overlap *overlap; /* or NULL */
    struct trait *traits;
    size_t count;
    double liability;     /* the factor to that scale, or NAN */
    bool coefficients;    /* .results has them */
    bool all_enrichments; /* even of centred annotations */
};

/* Tables of all traits. */
typedef void study_table(struct output *out, const struct study *study);
study_table write_heritabilities, write_coefficients;
study_table write_meta_analysis; /* needs the overlap */

/* ldsc's files for one trait: .results (needs the overlap), .cov, .delete and .part_delete. */
typedef void trait_table(struct output *out, const struct study *study, const struct fit *fit);
trait_table write_results, write_covariance, write_deleted_totals, write_deleted_coefficients;

#endif
