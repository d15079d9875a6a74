#include "chunking/estimate.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "popgen/spectrum_fit.h"

/* Fewer show no shape in their spectrum. */
enum { LEAST_SITES = 100, LEAST_HAPLOTYPES = 4 };

static double youngest_age(const struct header *header)
{
    double youngest = INFINITY;
    for (uint32_t h = 0; h < header_haplotypes(header); h += 2)
        youngest = fmin(youngest, haplotype_age(header, h));
    return youngest;
}

/* The spectrum counts time from when the samples lived. */
static char *sizes_text(const struct epoch *epochs, uint32_t count, double since)
{
    double(*pairs)[2] = xcalloc(count, sizeof *pairs);
    size_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        pairs[listed][0] = i ? round_to_digits(epochs[i].generation + since, 3) : 0;
        pairs[listed][1] = round_to_digits(fmax(epochs[i].size, 1), 3);
        listed += !i || pairs[listed][0] > pairs[listed - 1][0];
    }
    char *text = pairs_text(pairs, listed);
    free(pairs);
    return text;
}

int estimate_sizes(struct rate_options *options, struct population_evidence evidence,
                   struct strings *texts)
{
    const struct loader *loader = evidence.loader;
    const char *name = loader->file->name;
    if (evidence.ascertainment->design == DESIGN_ARRAY) {
        options->ne = round_to_digits(linked_snps_ne(&loader->panel->linked), 2);
        if (options->ne > 0) return 0;
        return fail("%s: an array shows Ne only by its linkage disequilibrium, and these SNPs or "
                    "samples are too few for that: give --ne or --demography",
                    name);
    }
    if (diversity_lacks_lengths(evidence.diversity))
        return fail("%s: most sites lie alone on contigs of unknown length, so Ne cannot be "
                    "estimated: give the callable sequence by --include, the contigs' lengths in "
                    "the header, or --ne",
                    name);
    double diversity = diversity_per_bp(evidence.diversity, loader);
    if (diversity == 0)
        return fail("no contig has two variant positions, so Ne cannot be estimated: give --ne");
    const struct spectrum *spectrum = &evidence.statistics->spectrum;
    options->ne = round_to_digits(rates_implied_ne(loader->rates, diversity), 6);
    if (spectrum->haplotypes < LEAST_HAPLOTYPES || options->ne == 1) return 0;
    uint32_t count;
    struct epoch *epochs =
        spectrum_fit(spectrum, kept_of(&evidence.ascertainment->kept),
                     diversity * spectrum->mutations / loader->rates->mu, &count);
    options->ne = round_to_digits(history_ne((struct sizes){epochs, count}), 6);
    if (evidence.statistics->sites >= LEAST_SITES) {
        strings_take(texts, sizes_text(epochs, count, youngest_age(evidence.header)));
        options->sizes = texts->items[texts->count - 1];
    }
    free(epochs);
    return 0;
}
