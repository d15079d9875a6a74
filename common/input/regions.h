/* Regions as bcftools takes them: CONTIG, CONTIG:POS, CONTIG:FROM-TO or CONTIG:FROM-, 1-based and
 * inclusive, and several of these separated by commas. */
#ifndef COALPIPE_INPUT_REGIONS_H
#define COALPIPE_INPUT_REGIONS_H

#include "input/bed.h"

/* `known` holds names to be taken whole, though they may have colons. A name may also be put in
 * braces. Free `regions` even if parsing fails. */
int regions_parse(struct bed *regions, const char *text, const struct names *known);

/* A region as a user would write it. The caller frees the text. */
char *region_text(const char *contig, struct interval where);

#endif
