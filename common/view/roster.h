/* A stream's samples and haplotypes, by name. */
#ifndef COALPIPE_VIEW_ROSTER_H
#define COALPIPE_VIEW_ROSTER_H

#include "stream/batch.h"

struct roster {
    struct strings names; /* of the haplotypes */
    void *samples, *haplotypes;
};

/* Borrows the header. */
void roster_init(struct roster *roster, const struct header *header);
void roster_free(struct roster *roster);

/* Each returns NO_INDEX for an unknown name. */
uint32_t roster_sample(const struct roster *roster, const char *name);
uint32_t roster_haplotype(const struct roster *roster, const char *name);

/* A flag per haplotype, which the caller frees, for the samples that -s LIST and -S FILE name as in
 * bcftools; all are set if both are NULL. Returns NULL after reporting. */
bool *roster_choose(const struct roster *roster, const char *list, const char *file);

#endif
