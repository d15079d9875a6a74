/* Regions as bcftools takes them: CONTIG, CONTIG:POS, CONTIG:FROM-TO or CONTIG:FROM-, 1-based and
 * inclusive, and several of these separated by commas. A line of vcf2pairs --print-regions ends in
 * a label, such as @3of16.9f3a02c1, which other programs take for a contig without records.
 * Where it has many contigs, it gives them as a run, {FIRST}..{LAST}, in their file's order. */
#ifndef COALPIPE_FORMATS_REGIONS_H
#define COALPIPE_FORMATS_REGIONS_H

#include "formats/bed.h"
#include "stream/origin.h"

/* `known` holds names to be taken whole, though they may have colons or commas. A name may also be
 * in braces. The ends of runs are added to `runs`, unless that is NULL, which makes them an error.
 * Free `regions` even if parsing fails. */
int regions_parse(struct bed *regions, struct strings *runs, const char *text,
                  const struct names *known);

/* Read the next label in *text, and move past it. Returns false if there is none. */
bool regions_next_part(const char **text, struct partition_part *part);

/* The caller frees the text. */
char *region_label(struct partition_part part);

/* A region as a user would write it. The caller frees the text. */
char *region_text(const char *contig, struct interval where);

#endif
