/* The lines of a VCF's body, and their fixed columns. */
#ifndef COALPIPE_INPUT_VCF_LINES_H
#define COALPIPE_INPUT_VCF_LINES_H

#include <htslib/hts.h>

#include "input/record.h"

enum vcf_column { CHROM, POS, ID, REF, ALT, QUAL, FILTER, INFO, FORMAT, FIRST_SAMPLE, VCF_COLUMNS };

/* Zeroed is empty. */
struct vcf_lines {
    char *buffer;
    size_t start, filled, capacity;
    char *columns[VCF_COLUMNS], *end; /* of the current line; all the samples are one string */
    bool unterminated;                /* the file ends in it, with no newline */
    char **alleles;
    size_t allele_capacity;
};

void vcf_lines_free(struct vcf_lines *lines);

enum line_result { LINE_READ, LINE_NONE_LEFT, LINE_UNREADABLE, LINE_TOO_LONG, LINE_TOO_SHORT };
enum { MOST_LINE_SIZE = 1 << 28 };

/* Read the next line that is not blank or a comment, and split it. After seeking in the file, call
 * vcf_lines_discard first. */
enum line_result vcf_lines_next(struct vcf_lines *lines, htsFile *file);
void vcf_lines_discard(struct vcf_lines *lines);

/* Fill in the record's ID, alleles, filter and ancestral allele. */
void vcf_lines_describe(struct vcf_lines *lines, struct record *record);

#endif
