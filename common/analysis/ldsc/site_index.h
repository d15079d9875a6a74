/* Finds a panel's SNPs by contig and position, whatever their order and however contigs are spelt.
 */
#ifndef COALPIPE_ANALYSIS_LDSC_SITE_INDEX_H
#define COALPIPE_ANALYSIS_LDSC_SITE_INDEX_H

#include "analysis/ldsc/sites.h"

struct site_place {
    int contig; /* its number in `contigs` */
    int64_t position;
    size_t site;
};

struct site_index {
    struct names contigs;
    struct site_place *places; /* sorted */
    size_t count;
};

void site_index_init(struct site_index *index, const struct sites *sites);
void site_index_free(struct site_index *index);

/* The contig's number, or -1 if the panel lacks it. */
int site_index_contig(const struct site_index *index, const char *name);
/* The first place that is not before this one; it may be the end of `places`. */
const struct site_place *site_index_seek(const struct site_index *index, int contig,
                                         int64_t position);

#endif
