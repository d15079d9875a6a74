/* The SNPs that ldsc-annot annotates: those of a panel, over all chromosomes, in the files' order.
 */
#ifndef COALPIPE_ANALYSIS_LDSC_SITES_H
#define COALPIPE_ANALYSIS_LDSC_SITES_H

#include "analysis/ldsc/panel.h"
#include "base/names.h"

enum { MAF_BINS = 10 };

/* An allele is 'A', 'C', 'G', 'T' or one of these. */
enum { ALLELE_UNKNOWN = '?', ALLELE_OTHER = '*' };
char allele_code(const char *text);

struct annot_site {
    int64_t position;
    double cm, maf; /* `maf` is NAN if there are no frequencies */
    int chromosome; /* its number in `chromosomes` */
    char a1, a2;
    uint8_t bin; /* 1 to MAF_BINS, or 0 for a SNP that is not common */
};

/* Names are patterns for find_chromosomes. */
struct site_files {
    struct panel_files panel;
    const char *frequencies; /* or NULL */
};

/* A part is what one name for @ stands for: usually a chromosome. */
struct sites {
    struct annot_site *items;
    size_t count, capacity;
    struct strings ids, parts;
    size_t *part_starts; /* for each part, and one more */
    struct names chromosomes;
};

int sites_read(struct sites *sites, const struct site_files *files);
void sites_free(struct sites *sites);

#endif
