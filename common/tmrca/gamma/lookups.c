#include "tmrca/gamma/lookups.h"

#include <stdlib.h>

static void tabulate(float table[4], float always, float first, float second)
{
    for (int bits = 0; bits < 4; bits++)
        table[bits] = always + (bits & 1 ? first : 0) + (bits & 2 ? second : 0);
}

/* For `count` sites from `s`: none, one or two. */
static void cover_sites(struct lookup *lookup, const struct site_coefficients *at_sites, uint32_t s,
                        uint32_t count, float exposure)
{
    lookup->word = s / WORD_BITS;
    lookup->shift = s % WORD_BITS;
    for (int j = 0; j < SITE_TERMS; j++)
        tabulate(lookup->tables[j], j == ADD_RATE ? exposure : 0,
                 count > 0 ? at_sites[s].adds[j] : 0, count > 1 ? at_sites[s + 1].adds[j] : 0);
}

static void cover_probes(float tables[PROBES / 2][4], const float *shares, float exposure)
{
    for (int i = 0; i < PROBES / 2; i++, shares += 2) {
        float by_seen[4];
        tabulate(by_seen, 0, exposure * shares[0], exposure * shares[1]);
        for (int hidden = 0; hidden < 4; hidden++) tables[i][hidden] = by_seen[3 - hidden];
    }
}

struct lookups lookups_new(const struct steps *steps, const struct probes *probes,
                           const struct step_coefficients *at_steps,
                           const struct site_coefficients *at_sites)
{
    size_t sites = steps->at[steps->count].first_site;
    struct lookups lookups = {
        xaligned(steps->count + sites / 2 + sites / WORD_BITS + 1, sizeof *lookups.at),
        NEW(uint32_t, steps->count + 1),
        probes->hidden ? xcalloc(steps->count, sizeof *lookups.exposures) : NULL};
    for (uint32_t k = 0, made = 0; k < steps->count; lookups.first[++k] = made) {
        uint32_t s = steps->at[k].first_site, end = steps->at[k + 1].first_site;
        if (probes->hidden)
            cover_probes(lookups.exposures[k], probes->shares[k], at_steps[k].exposure);
        do {
            bool starts = made == lookups.first[k];
            uint32_t count = MIN(MIN(2, end - s), WORD_BITS - s % WORD_BITS);
            struct lookup *lookup = &lookups.at[made++];
            *lookup = (struct lookup){.keep = starts ? 0 : 1, .step = k};
            cover_sites(lookup, at_sites, s, count,
                        starts && !probes->hidden ? at_steps[k].exposure : 0);
            s += count;
        } while (s < end);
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
