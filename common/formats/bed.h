/* Intervals on many contigs, as in a BED file. Zeroed is empty. */
#ifndef COALPIPE_FORMATS_BED_H
#define COALPIPE_FORMATS_BED_H

#include "base/names.h"
#include "stream/intervals.h"

struct bed {
    char *name;
    struct names contigs;
    struct intervals *sets; /* one for each contig */
    size_t capacity;
};

/* Always 0-based and half-open, whatever the file is called. Free `bed` even if reading fails. */
int bed_read(struct bed *bed, const char *path);
void bed_free(struct bed *bed);

/* The set of a contig, which is added if it is new. After filling sets, call bed_tidy. */
struct intervals *bed_add_contig(struct bed *bed, const char *contig);
void bed_tidy(struct bed *bed);

/* NULL if the file does not name the contig. */
const struct intervals *bed_find(const struct bed *bed, const char *contig);

#endif
