/* How often two haplotypes differ, by their TMRCA and by the frequency of the allele. A recent
 * mutation has few carriers, so close relatives differ at a common allele only by error. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_RATES_H
#define COALPIPE_ANALYSIS_SEGMENTS_RATES_H

#include "popgen/history.h"
#include "popgen/kept.h"
#include "stream/chunk.h"

/* Classes of sites, from singletons to common alleles. */
enum { CLASSES = 6, RATE_TIMES = 128 };

/* Sharing such an allele says that few others descend from the pair's ancestor. */
static inline bool is_rare_class(int c)
{
    return c > 0 && c < CLASSES - 1;
}

/* Rates are differences for each mutation that one lineage expects in a generation. So over all
 * classes, if no variant was filtered out, the rate is twice the TMRCA. */
struct class_rates {
    uint32_t haplotypes;
    uint32_t most_copies[CLASSES]; /* of the minor allele */
    double differing[RATE_TIMES][CLASSES];
    double sharing[RATE_TIMES][CLASSES]; /* of the minor alleles that both carry; only if rare */
    double mean[CLASSES];                /* of differences, over all pairs */
};

void class_rates_init(struct class_rates *rates, struct sizes sizes, struct kept kept,
                      uint32_t haplotypes);

/* For two lineages that are apart for this many generations each. */
void class_rates_at(const struct class_rates *rates, double generations, double rate[CLASSES]);
void class_sharing_at(const struct class_rates *rates, double generations, double rate[CLASSES]);

/* Over all classes, for a typical pair. */
double typical_differences(const struct class_rates *rates);

uint32_t class_of_site(const struct class_rates *rates, const struct site *site);

#endif
