/* The CoalNN paper's rule for dating a variant (Nait Saada et al. 2023). */
#ifndef COALPIPE_ANALYSIS_AGES_RULE_H
#define COALPIPE_ANALYSIS_AGES_RULE_H

#include "analysis/ages/tally.h"

/* Pairs in which both haplotypes carry the derived allele, and pairs in which one does. */
enum side { CONCORDANT, DISCORDANT, SIDES };

struct bound {
    double time; /* generations; NaN if no pair was kept */
    uint64_t kept, rejected;
};

/* Split the TMRCAs where the Gini impurity is least, reject the concordant ones above the split
 * and the discordant ones below it, and take each side's nearest. */
void rule_bounds(const struct spread *concordant, const struct spread *discordant,
                 struct bound bounds[SIDES]);

/* The midpoint of the bounds, or the one that there is. */
double rule_age(const struct bound bounds[SIDES]);

#endif
