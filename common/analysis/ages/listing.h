/* Writing rows of ages in any of datevar's formats. Functions return 0, or -1 after reporting. */
#ifndef COALPIPE_ANALYSIS_AGES_LISTING_H
#define COALPIPE_ANALYSIS_AGES_LISTING_H

#include "analysis/ages/row.h"

enum listing_format { LISTING_TABLE, LISTING_ANNOTATE, LISTING_VCF, LISTING_BCF };
#define LISTING_FORMATS "table|annotate|vcf|bcf"

/* The format that a file's name implies. `path` may be NULL. */
enum listing_format listing_format_of(const char *path);

struct listing;

/* `path` is as for output_open. Times are in years unless `generation_time` is 0. */
struct listing *listing_open(const char *path, enum listing_format format, double generation_time);
/* Borrows the row's text until the next flush, which must come before another contig and before
 * closing. A variant that is absent has no alleles, so only the plain table lists it. */
void listing_row(struct listing *listing, const struct age_row *row);
int listing_flush(struct listing *listing);
/* As output_close. */
int listing_close(struct listing *listing, int result);

/* Write the header lines that bcftools annotate needs. */
int listing_definitions(const char *path, double generation_time);

#endif
