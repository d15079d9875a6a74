/* A stream's samples and haplotypes, by name. */
#ifndef COALPIPE_FORMATS_ROSTER_H
#define COALPIPE_FORMATS_ROSTER_H

#include "formats/samples.h"
#include "stream/batch.h"

struct roster {
    struct samples samples;
    struct names haplotypes;
    char **names; /* of the haplotypes */
    uint32_t count;
};

/* Returns 0, or -1 after reporting. Free the roster in either case. */
int roster_init(struct roster *roster, const struct header *header);
void roster_free(struct roster *roster);

/* Each returns NO_INDEX for an unknown name. */
static inline uint32_t roster_sample(const struct roster *roster, const char *name)
{
    return (uint32_t)names_find(&roster->samples.all, name);
}

static inline uint32_t roster_haplotype(const struct roster *roster, const char *name)
{
    return (uint32_t)names_find(&roster->haplotypes, name);
}

/* A flag per haplotype, which the caller frees, for the samples that samples_choose takes. Returns
 * NULL after reporting. */
bool *roster_choose(struct roster *roster, const char *list, const char *file);

#endif
