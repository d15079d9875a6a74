#include "popgen/wrong_ancestors.h"

#include <math.h>

#include "base/number.h"

/* Migration and hitchhiking lift the far end by up to this much. Neighbouring mutations share a
 * branch, which multiplies the variance of a count. */
static const double NATURAL_RISE = 1.4, CLUMPING = 6;
/* Standard deviations: of that rise, relatively; and of the share between files. */
static const double NATURAL_SPREAD = 0.7, WRONG_SPREAD = 0.03;
static const double LEAST_WRONG = 3e-4, MOST_WRONG = 0.3, PRIOR_SITES = 30;

/* Both ends of the spectrum are binned alike. */
static size_t bin_of(uint32_t count, uint32_t called)
{
    size_t bin =
        MIN((size_t)MIN(count, called - count) * FREQUENCY_BINS / called, FREQUENCY_BINS / 2 - 1);
    return 2 * count <= called ? bin : FREQUENCY_BINS - 1 - bin;
}

void unfolded_add(struct unfolded *unfolded, const struct site *site)
{
    unfolded->sites[bin_of(site->count, site->called)]++;
}

double wrong_ancestors(const struct unfolded *unfolded, uint32_t haplotypes, struct kept kept,
                       double usual)
{
    double neutral[FREQUENCY_BINS] = {0};
    for (uint32_t k = 1; k < haplotypes; k++)
        neutral[bin_of(k, haplotypes)] += kept_share(kept, MIN(k, haplotypes - k)) / k;
    /* The ends are the first bins that hold some variants, and the plateau lies below the far one.
     */
    double near = 0, far = 0, far_due = 0, plateau = 0, plateau_due = 0;
    for (size_t b = 0, far_bin = FREQUENCY_BINS - 1; b < FREQUENCY_BINS / 2; b++, far_bin--) {
        bool in_end = far_due < 0.015;
        near += in_end ? unfolded->sites[b] : 0;
        *(in_end ? &far : &plateau) += unfolded->sites[far_bin];
        *(in_end ? &far_due : &plateau_due) += neutral[far_bin];
    }
    if (plateau_due == 0) return usual;
    double natural = NATURAL_RISE * plateau * far_due / plateau_due;
    double excess = fmax(far - natural - sqrt(CLUMPING * natural), 0);
    double share = (excess + usual * PRIOR_SITES) / (near + excess + PRIOR_SITES);
    /* Without the rare variants, a natural rise is no longer small beside the near end. */
    double doubt = NATURAL_SPREAD * natural / (near + 1) / WRONG_SPREAD;
    share = usual + (share - usual) / (1 + doubt * doubt);
    return round_to_digits(fmin(fmax(share, LEAST_WRONG), MOST_WRONG), 2);
}
