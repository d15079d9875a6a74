/* Whether low coverage has lost some of a sample's rare variants, and how many.
 *
 * The spectrum alone cannot tell that from slower growth. But the carriers of a rare allele share
 * a long haplotype if it is young, which dates it by recombination. A small network compares the
 * two clocks; see equation 12 of coalpipe-methods(7). */
#ifndef COALPIPE_POPGEN_RARE_LOSS_H
#define COALPIPE_POPGEN_RARE_LOSS_H

#include "learn/mlp.h"
#include "popgen/spectrum.h"

/* Alleles with 2, 3 to 4, 5 to 10, and 11 to 30 copies. */
enum { SHARING_CLASSES = 4 };

/* How far two carriers of an allele go on without being opposite homozygotes. Zeroed is empty. */
struct sharing {
    double alleles[SHARING_CLASSES];
    double log_morgans[SHARING_CLASSES], log_snps[SHARING_CLASSES], cut_short[SHARING_CLASSES];
};

/* Looks at a few hundred alleles for a `share` of 1, which is the chunk's share of all the sites.
 */
void sharing_add(struct sharing *sharing, const struct chunk *chunk, double share);

enum { LOSS_BINS = 10, LOSS_FEATURES = 4 + LOSS_BINS + 4 * SHARING_CLASSES };
/* The log odds that any were lost; and if so, the logit of the singletons' share. */
enum { LOSS_ODDS, LOSS_SHARE, LOSS_OUTPUTS };
extern const struct mlp LOSS_NETWORK;

/* False if the sample is too small to tell. `log_rate_error` is added to every genetic length. */
bool loss_features(const struct spectrum *spectrum, const struct sharing *sharing,
                   double log_rate_error, float features[LOSS_FEATURES]);

/* The share of the singletons that is expected to be lost, to two places; or 0 if no loss is the
 * likelier. `against` is the prior log odds that there was none. */
double rare_loss(const struct spectrum *spectrum, const struct sharing *sharing, double against);

#endif
