#include "analysis/segments/rates.h"

#include <math.h>
#include <string.h>

static const double FIRST_TIME = 0.125, TIMES_PER_OCTAVE = 4;
/* Alleles are common from this share of the haplotypes. Rarer classes widen geometrically. */
enum { COMMON_FROM = 16 };

static double time_at(int index)
{
    return FIRST_TIME * exp2(index / TIMES_PER_OCTAVE);
}

static uint32_t class_of_count(const struct class_rates *rates, uint32_t minor_count)
{
    uint32_t c = 0;
    while (minor_count > rates->most_copies[c]) c++;
    return c;
}

uint32_t class_of_site(const struct class_rates *rates, const struct site *site)
{
    return class_of_count(rates, MIN(site->count, site->called - site->count));
}

/* About how many lineages n haplotypes have at this coalescent time, if two are still apart. */
static double lineages_left(double n, double hazard)
{
    return 1 + (n - 1) / (n - 1 - (n - 2) * exp(-hazard / 2));
}

/* The chance that a mutation above one of two haplotypes that are still apart is kept, by class.
 * Its other carriers are beta-binomial: the haplotypes that have merged into the sample's lineages
 * fall on those as in Polya's urn, where the two lineages count double. */
static void class_shares(const struct class_rates *rates, struct kept kept, double lineages,
                         double shares[CLASSES])
{
    double n = rates->haplotypes, merged = n - lineages, chance = 1, total = 0;
    memset(shares, 0, CLASSES * sizeof *shares);
    for (uint32_t others = 0; others + 1 < rates->haplotypes && chance > 1e-9 * total; others++) {
        uint32_t minor = MIN(others + 1, rates->haplotypes - others - 1);
        shares[class_of_count(rates, minor)] += chance * kept_share(kept, minor);
        total += chance;
        chance *= (merged - others) * (others + 2) / (others + 1) / fmax(n - others - 1, 1);
    }
    for (int c = 0; c < CLASSES; c++) shares[c] /= total;
}

/* Add the rare mutations of `span` generations above a pair's ancestor. Their other carriers are
 * about negative binomial: those that had joined either haplotype when the sample had `at_ancestor`
 * lineages, and those of the lineages that joined later. False if next to none are rare. */
static bool add_sharing(const struct class_rates *rates, struct kept kept, double at_ancestor,
                        double lineages, double span, double sharing[CLASSES])
{
    enum { SHAPE = 4 };
    double n = rates->haplotypes;
    double mean = SHAPE * (n - at_ancestor) / (at_ancestor + 2) +
                  2 * (at_ancestor - lineages) / (lineages + 2) * n / at_ancestor;
    uint32_t most = MIN(rates->most_copies[CLASSES - 2], rates->haplotypes / 2);
    if (mean > 8.0 * most || lineages < 3) return false;
    double odds = mean / (mean + SHAPE), chance = pow(1 - odds, SHAPE);
    for (uint32_t others = 0; others + 2 <= most && others < 16 * (mean + 1); others++) {
        sharing[class_of_count(rates, others + 2)] += span * chance * kept_share(kept, others + 2);
        chance *= odds * (others + SHAPE) / (others + 1);
    }
    return true;
}

static void set_classes(struct class_rates *rates)
{
    double uncommon = floor(rates->haplotypes / (double)COMMON_FROM);
    rates->most_copies[0] = 1;
    for (int c = 1; c < CLASSES - 1; c++)
        rates->most_copies[c] = MAX(rates->most_copies[c - 1] + 1,
                                    (uint32_t)lround(pow(uncommon, c / (CLASSES - 2.0))));
    rates->most_copies[CLASSES - 1] = UINT32_MAX;
}

void class_rates_init(struct class_rates *rates, struct sizes sizes, struct kept kept,
                      uint32_t haplotypes)
{
    *rates = (struct class_rates){.haplotypes = MAX(haplotypes, 2)};
    set_classes(rates);
    struct clock clock = {.sizes = sizes};
    double midway[RATE_TIMES], at_end[RATE_TIMES], span[RATE_TIMES]; /* lineages; generations */
    for (int i = 0; i < RATE_TIMES; i++) {
        span[i] = time_at(i) - (i ? time_at(i - 1) : 0);
        double hazard = clock_coalescent_time(&clock, time_at(i) - span[i] / 2), shares[CLASSES];
        midway[i] = lineages_left(rates->haplotypes, hazard);
        at_end[i] = lineages_left(rates->haplotypes, clock_coalescent_time(&clock, time_at(i)));
        class_shares(rates, kept, midway[i], shares);
        for (int c = 0; c < CLASSES; c++) {
            double gained = 2 * span[i] * shares[c];
            rates->differing[i][c] = gained + (i ? rates->differing[i - 1][c] : 0);
            rates->mean[c] += gained * exp(-hazard);
        }
    }
    for (int i = 0; i < RATE_TIMES; i++)
        for (int j = i + 1; j < RATE_TIMES; j++)
            if (!add_sharing(rates, kept, at_end[i], midway[j], span[j], rates->sharing[i])) break;
}

static void interpolate(const double (*table)[CLASSES], double generations, double rate[CLASSES])
{
    double place = TIMES_PER_OCTAVE * log2(fmax(generations / FIRST_TIME, 1));
    int i = (int)fmin(place, RATE_TIMES - 2);
    double share = fmax(generations - time_at(i), 0) / (time_at(i + 1) - time_at(i));
    for (int c = 0; c < CLASSES; c++)
        rate[c] = table[i][c] + share * (table[i + 1][c] - table[i][c]);
}

void class_rates_at(const struct class_rates *rates, double generations, double rate[CLASSES])
{
    interpolate(rates->differing, generations, rate);
}

void class_sharing_at(const struct class_rates *rates, double generations, double rate[CLASSES])
{
    interpolate(rates->sharing, generations, rate);
}

double typical_differences(const struct class_rates *rates)
{
    double sum = 0;
    for (int c = 0; c < CLASSES; c++) sum += rates->mean[c];
    return fmax(sum, 1);
}
