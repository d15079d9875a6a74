/* Ages as the INFO fields of a VCF. */
#ifndef COALPIPE_AGES_INFO_H
#define COALPIPE_AGES_INFO_H

#include <htslib/kstring.h>

#include "ages/row.h"

/* Append the ##INFO lines. `unit` names the unit of time. */
void info_definitions(kstring_t *to, const char *unit);

/* Append a line of a VCF without samples. The row must have its alleles. */
void info_vcf_line(kstring_t *to, const struct age_row *row, double unit);

/* The same fields as a table for bcftools annotate. */
void info_table_header(struct output *out);
void info_table_row(struct output *out, const struct age_row *row, double unit);

#endif
