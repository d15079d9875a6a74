#include "tmrca/gamma/lookups.h"

#include <stdlib.h>

static void tabulate(float table[4], float first, float second)
{
    for (int bits = 0; bits < 4; bits++)
        table[bits] = (bits & 1 ? first : 0) + (bits & 2 ? second : 0);
}

/* Cover the next common alleles of the sites from *site up to `end`, and move on past them. */
static void cover_sites(struct lookup *lookup, const uint32_t *bits,
                        const struct site_coefficients *at_sites, uint32_t *site, uint32_t end)
{
    uint32_t taken = 0;
    lookup->word = bits[*site] / WORD_BITS;
    lookup->shift = bits[*site] % WORD_BITS;
    struct site_coefficients four[4] = {0};
    for (uint32_t most = MIN(4, WORD_BITS - lookup->shift); *site < end; ++*site) {
        if (bits[*site] == bits[*site + 1]) continue;
        if (taken == most) break;
        four[taken++] = at_sites[*site];
    }
    for (int j = 0; j < SITE_TERMS; j++) {
        tabulate(lookup->tables[j][0], four[0].adds[j], four[1].adds[j]);
        tabulate(lookup->tables[j][1], four[2].adds[j], four[3].adds[j]);
    }
}

static void cover_probes(float tables[PROBES / 2][4], const float *shares, float exposure)
{
    for (int i = 0; i < PROBES / 2; i++, shares += 2) {
        float by_seen[4];
        tabulate(by_seen, exposure * shares[0], exposure * shares[1]);
        for (int hidden = 0; hidden < 4; hidden++) tables[i][hidden] = by_seen[3 - hidden];
    }
}

struct lookups lookups_new(const uint32_t *bits, const struct steps *steps,
                           const struct probes *probes, const struct step_coefficients *at_steps,
                           const struct site_coefficients *at_sites)
{
    size_t count = bits[steps->at[steps->count].first_site];
    struct lookups lookups = {
        xaligned(steps->count + count / 4 + count / WORD_BITS + 1, sizeof *lookups.at),
        NEW(uint32_t, steps->count + 1),
        probes->hidden ? xcalloc(steps->count, sizeof *lookups.exposures) : NULL};
    for (uint32_t k = 0, made = 0; k < steps->count; lookups.first[++k] = made) {
        uint32_t s = steps->at[k].first_site, end = steps->at[k + 1].first_site;
        if (probes->hidden)
            cover_probes(lookups.exposures[k].tables, probes->shares[k], at_steps[k].exposure);
        while (bits[s] < bits[end]) cover_sites(&lookups.at[made++], bits, at_sites, &s, end);
    }
    return lookups;
}

void lookups_free(struct lookups *lookups)
{
    free(lookups->at);
    free(lookups->first);
    free(lookups->exposures);
    *lookups = (struct lookups){0};
}
