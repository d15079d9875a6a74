/* The lines of a VCF's body, and their fixed columns. */
#ifndef COALPIPE_FORMATS_VCF_VCF_LINES_H
#define COALPIPE_FORMATS_VCF_VCF_LINES_H

#include <htslib/hts.h>

#include "base/lines.h"
#include "formats/vcf/record.h"

enum vcf_column { CHROM, POS, ID, REF, ALT, QUAL, FILTER, INFO, FORMAT, FIRST_SAMPLE, VCF_COLUMNS };

struct vcf_lines {
    struct lines text;
    char *columns[VCF_COLUMNS]; /* of the current line; all the samples are one string */
    char **alleles;
    size_t allele_capacity;
};

/* Read the header from `text` first. */
void vcf_lines_init(struct vcf_lines *lines, htsFile *file);
void vcf_lines_free(struct vcf_lines *lines);

/* Read the next line that is not blank or a comment. */
enum line_result vcf_lines_next(struct vcf_lines *lines);
/* Find its columns; false if it has too few. */
bool vcf_lines_split(struct vcf_lines *lines);

/* False if the line has more alleles than a BCF could. */
bool vcf_lines_describe(struct vcf_lines *lines, struct record_text *text);
/* INFO/END, or 0. */
int64_t vcf_lines_end(const struct vcf_lines *lines);

#endif
