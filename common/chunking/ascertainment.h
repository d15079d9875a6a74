/* How a file's variants were found and filtered, and how far its ancestral alleles hold: what the
 * user says of that, or else what the data show. */
#ifndef COALPIPE_CHUNKING_ASCERTAINMENT_H
#define COALPIPE_CHUNKING_ASCERTAINMENT_H

#include "chunking/panel.h"
#include "chunking/site_statistics.h"

/* As in vcf2pairs(1). Zero or NULL is not given. */
struct ascertainment_options {
    int design; /* an enum design */
    const char *kept, *wrong_ancestral;
};

struct ascertainment {
    struct ascertainment_options given;
    /* Regions of a file that are given one size must be decoded alike. So a cautious one takes the
     * usual share of wrong ancestors, and a loss of rare variants only if it is beyond doubt. */
    bool cautious;
    enum design design;
    struct kept_knots kept;    /* in the chosen samples */
    double least_kept;         /* as given for all the file's samples: a count or a frequency */
    double wrong_ancestral[2]; /* as in the header */
    double clustering, excess, filtered_log_chance; /* what was held against popgen/limits.h */
};

/* Returns 0, or -1 after reporting an option that is malformed. */
int ascertainment_open(struct ascertainment *found, const struct ascertainment_options *given);

/* Each settles what was not given, and says so on stderr. The first refuses SNPs that lie in
 * clusters, unless the `coverage_is_known`. `mu` is in the units of the panel's genetic map. */
int settle_design(struct ascertainment *found, const struct panel_preview *panel, double mu,
                  bool coverage_is_known, const char *name);
void settle_kept(struct ascertainment *found, const struct panel_preview *panel,
                 const struct site_statistics *statistics, bool has_map);
void settle_wrong_ancestral(struct ascertainment *found, const struct site_statistics *statistics);
void report_wrong_ancestral(const struct ascertainment *found,
                            const struct site_statistics *statistics);

/* The options that state all of it. Their strings are added to `texts`. */
struct ascertainment_options ascertainment_as_options(const struct ascertainment *found,
                                                      struct strings *texts);

#endif
