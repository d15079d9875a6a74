#include "popgen/spectrum.h"

#include <math.h>
#include <stdlib.h>

static const double BIN_RATIO = 1.35, LEAST_KEPT = 0.2;
/* Relative errors that no amount of data removes: in any bin, and for each unit of its loss. */
static const double MISFIT = 0.02, LOSS_MISFIT = 0.2;

void spectrum_init(struct spectrum *spectrum, uint32_t haplotypes)
{
    *spectrum = (struct spectrum){haplotypes, NEW(double, haplotypes / 2 + 2), 0, 0};
}

void spectrum_free(struct spectrum *spectrum)
{
    free(spectrum->sites);
    *spectrum = (struct spectrum){0};
}

void spectrum_add(struct spectrum *spectrum, uint32_t count, uint32_t called)
{
    uint32_t minor = MIN(count, called - count), half = spectrum->haplotypes / 2;
    if (!minor) return;
    if (called == spectrum->haplotypes) {
        spectrum->sites[minor]++;
        return;
    }
    /* A singleton stays one, and a frequency of a half stays that. */
    double scale = called > 3 ? (spectrum->haplotypes / 2.0 - 1) / (called / 2.0 - 1) : 0;
    double scaled = fmin(1 + (minor - 1) * scale, half), beyond = scaled - floor(scaled);
    spectrum->sites[(size_t)scaled] += 1 - beyond;
    spectrum->sites[(size_t)scaled + 1] += beyond;
}

static struct spectrum_bin make_bin(const struct spectrum *spectrum, struct kept kept,
                                    const struct lineages *lineages, uint32_t fewest, uint32_t most)
{
    struct spectrum_bin bin = {fewest, most, 0, 0, NEW(double, lineages->cells)};
    double weights = 0;
    for (uint32_t k = fewest; k <= most; k++) {
        bin.sites += spectrum->sites[k];
        bin.kept += kept_share(kept, k) / k;
        weights += 1.0 / k;
    }
    bin.kept /= weights;
    uint32_t n = spectrum->haplotypes;
    double weight = 2 * spectrum->mutations * bin.kept;
    lineages_add_branches(lineages, fewest, most, weight, bin.branches);
    if (n - fewest > most)
        lineages_add_branches(lineages, MAX(n - most, most + 1), n - fewest, weight, bin.branches);
    return bin;
}

void binned_spectrum_init(struct binned_spectrum *binned, const struct spectrum *spectrum,
                          struct kept kept, uint32_t cells_per_octave)
{
    *binned = (struct binned_spectrum){0};
    lineages_init(&binned->lineages, spectrum->haplotypes, cells_per_octave);
    uint32_t half = spectrum->haplotypes / 2, first = 1;
    while (first < half && kept_share(kept, first) < LEAST_KEPT) first++;
    for (uint32_t most; first <= half; first = most + 1) {
        most = MAX((uint32_t)((first - 1) * BIN_RATIO), first);
        if (most + (most - first) / 2 >= half) most = half;
        binned->bins[binned->count++] = make_bin(spectrum, kept, &binned->lineages, first, most);
    }
}

void binned_spectrum_free(struct binned_spectrum *binned)
{
    for (uint32_t b = 0; b < binned->count; b++) free(binned->bins[b].branches);
    lineages_free(&binned->lineages);
}

/* One tree has about 2n / k² branches with k descendants, and each gives way to another after about
 * n / k units of ρ. Their lengths vary as exponentials do. */
double spectrum_dispersion(const struct binned_spectrum *binned, uint32_t bin, double rho)
{
    const struct spectrum_bin *b = &binned->bins[bin];
    double n = binned->lineages.haplotypes, frequency = sqrt((double)b->fewest * b->most) / n;
    double in_tree = 2 * n * (1.0 / b->fewest - 1.0 / (b->most + 1));
    double branches = in_tree * (1 + rho * frequency / (4 + 2 * log1p(rho * frequency)));
    double misfit = MISFIT + LOSS_MISFIT * (1 - b->kept);
    return 1 + b->sites * (2 / branches + misfit * misfit);
}
