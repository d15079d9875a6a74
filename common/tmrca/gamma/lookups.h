/* A step's evidence as a sum of table look-ups, each of which covers up to four common alleles. */
#ifndef COALPIPE_TMRCA_GAMMA_LOOKUPS_H
#define COALPIPE_TMRCA_GAMMA_LOOKUPS_H

#include "tmrca/filter/probes.h"
#include "tmrca/gamma/terms.h"

enum { WORD_BITS = 32 }; /* a look-up's alleles lie in one word of a haplotype's bits */

struct lookup {
    float tables[SITE_TERMS][2]
                [4]; /* by the pair's bits at the first two alleles, and the others */
    uint32_t word, shift;
};

struct lookups {
    struct lookup *at;
    uint32_t *first; /* of each step, and the count at the end */
    /* If there are probes, each step's exposure is here, by two `hidden` bits at a time. */
    struct probe_tables {
        float tables[PROBES / 2][4];
    } * exposures;
};

/* `bits` is as in struct gamma_chunk. */
struct lookups lookups_new(const uint32_t *bits, const struct steps *steps,
                           const struct probes *probes, const struct step_coefficients *at_steps,
                           const struct site_coefficients *at_sites);
void lookups_free(struct lookups *lookups);

#endif
