/* Ages as the INFO fields of a VCF. */
#ifndef COALPIPE_ANALYSIS_AGES_INFO_H
#define COALPIPE_ANALYSIS_AGES_INFO_H

#include <htslib/kstring.h>

#include "analysis/ages/row.h"

/* Append the ##INFO lines. `unit` names the unit of time. */
void info_definitions(kstring_t *to, const char *unit);

/* The header of the same fields as a table for bcftools annotate. */
void info_table_header(struct output *out);

/* Append lines of a VCF without samples, or of that table, for all the rows at one position, which
 * must have their alleles. Dated rows come first and share a line, as bcftools takes only the first
 * line that matches a record. */
void info_lines(kstring_t *to, const struct age_row *rows, size_t count, double unit, bool vcf);

#endif
