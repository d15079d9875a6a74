/* The site channels that need no comparison of sites: a site's own frequency and gaps, the
 * population, and averages over the region. */
#include <stdlib.h>

#include "tmrca/cnn/channels.h"

enum { REGION = 192 }; /* sites on each side */
#define SHORTEST_GAP 1e-3F
#define LONGEST_GAP 1e3F

void describe_frequency(struct sheet at_site, double carriers, double called, double haplotypes)
{
    float frequency = (float)(carriers / MAX(called, 1)), least = (float)(0.5 / haplotypes);
    *line_of(at_site, SITE_FREQUENCY) = 2 * frequency - 0.5F;
    *line_of(at_site, SITE_LOG_CARRIERS) = squeeze(8 * MAX(frequency, least));
    *line_of(at_site, SITE_LOG_OTHERS) = squeeze(MAX(1 - frequency, least));
    *line_of(at_site, SITE_SINGLETON) = (float)(1 / MAX(frequency * haplotypes, 1));
}

static float squeeze_gap(const double *coordinates, size_t from, size_t to)
{
    return squeeze(
        8 * lesser((float)(coordinates[to] - coordinates[from]) + SHORTEST_GAP, LONGEST_GAP));
}

static void describe_each(struct panel *panel)
{
    for (size_t s = 0; s < panel->sites; s++) {
        const struct site *site = &panel->chunk->sites[s];
        struct sheet at = {panel->site_inputs.data + s, panel->site_inputs.pitch};
        size_t before = s - (s > 0), after = s + (s + 1 < panel->sites);
        describe_frequency(at, site->count, site->called, (double)panel->haplotypes);
        *line_of(at, SITE_UNPOLARISED) = 1 - panel->polarised[s];
        *line_of(at, SITE_THETA_LEFT) = squeeze_gap(panel->mutation, before, s);
        *line_of(at, SITE_THETA_RIGHT) = squeeze_gap(panel->mutation, s, after);
        *line_of(at, SITE_RHO_LEFT) = squeeze_gap(panel->crossover, before, s);
        *line_of(at, SITE_RHO_RIGHT) = squeeze_gap(panel->crossover, s, after);
        *line_of(at, SITE_HAPLOTYPES) = squeeze((float)MAX(panel->haplotypes, 2) / 100);
    }
}

/* The share of a site's variance that imputation leaves unexplained. */
static void describe_dosages(struct panel *panel, const struct header *header)
{
    const struct chunk *chunk = panel->chunk;
    uint64_t *sums = NEW(uint64_t, panel->sites), *doubts = NEW(uint64_t, panel->sites), all = 0;
    for (uint32_t h = 0; h < header_haplotypes(header); h++) {
        if (!chunk->present[h]) continue;
        const uint8_t *dosages = chunk->dosages + h * panel->sites;
        all += 255;
        for (size_t s = 0; s < panel->sites; s++) {
            sums[s] += dosages[s];
            doubts[s] += (uint64_t)dosages[s] * (255U - dosages[s]);
        }
    }
    for (size_t s = 0; s < panel->sites; s++) {
        double variance = (double)sums[s] * (double)(all - sums[s]) / (double)MAX(all, 1);
        line_of(panel->site_inputs, SITE_UNCERTAINTY)[s] =
            (float)(2 * sqrt((double)doubts[s] / MAX(variance, 1)));
    }
    free(sums);
    free(doubts);
}

/* The time by which two lineages have met with the given cumulative hazard. */
static double time_at_hazard(const struct header *header, double hazard)
{
    const struct epoch *epoch = header->history;
    for (; epoch + 1 < header->history + header->epochs; epoch++) {
        double spent = (epoch[1].generation - epoch->generation) / (2 * epoch->size);
        if (spent >= hazard) break;
        hazard -= spent;
    }
    return epoch->generation + 2 * epoch->size * hazard;
}

/* Quantiles of the pairwise TMRCA, against those of a population of constant size. */
static void describe_prior(struct panel *panel, const struct header *header)
{
    static const double SHARES[PRIOR_QUANTILES] = {0.01, 0.08, 0.3, 0.6, 0.95};
    for (size_t q = 0; q < PRIOR_QUANTILES; q++) {
        double hazard = -log(1 - SHARES[q]);
        double ratio = time_at_hazard(header, hazard) / (2 * header->ne * hazard);
        float value = 2 * squeeze((float)fmin(fmax(ratio, 1e-2), 1e2));
        float *line = line_of(panel->site_inputs, SITE_PRIOR + q);
        for (size_t s = 0; s < panel->sites; s++) line[s] = value;
    }
}

/* Replace each value with squeeze((mean over the region + least) / typical). */
static void average_region(float *line, size_t sites, float least, float typical)
{
    double *sums = NEW(double, sites + 1);
    for (size_t s = 0; s < sites; s++) sums[s + 1] = sums[s] + line[s];
    for (size_t s = 0; s < sites; s++) {
        size_t first = s - MIN(s, REGION), end = MIN(s + REGION + 1, sites);
        float mean = (float)((sums[end] - sums[first]) / (double)(end - first));
        line[s] = squeeze((mean + least) / typical);
    }
    free(sums);
}

static float diversity_at(const struct panel *panel, size_t site)
{
    float all = (float)panel->haplotypes, carriers = panel->carriers[site];
    return 2 * carriers * (all - carriers) / MAX(all * (all - 1), 1);
}

static void describe_regions(struct panel *panel)
{
    struct sheet to = panel->site_inputs;
    for (size_t s = 0; s < panel->sites; s++) {
        size_t before = s - (s > 0);
        float minor = lesser(panel->carriers[s], (float)panel->haplotypes - panel->carriers[s]);
        line_of(to, SITE_REGION_SINGLETONS)[s] = (float)(minor <= 1);
        line_of(to, SITE_REGION_DIVERSITY)[s] = diversity_at(panel, s);
        line_of(to, SITE_REGION_THETA)[s] =
            lesser((float)(panel->mutation[s] - panel->mutation[before]), LONGEST_GAP);
        line_of(to, SITE_REGION_RHO)[s] =
            lesser((float)(panel->crossover[s] - panel->crossover[before]), LONGEST_GAP);
    }
    for (size_t c = SITE_REGION_SINGLETONS; c <= SITE_REGION_RHO; c++)
        average_region(line_of(to, c), panel->sites, 0.005F, 0.2F);
}

void describe_sites(struct panel *panel, const struct header *header)
{
    describe_each(panel);
    describe_prior(panel, header);
    if (panel->chunk->dosages) describe_dosages(panel, header);
    describe_regions(panel);
    /* An array sees differences only where it has a SNP, however long the gaps are. */
    for (size_t s = 1; panel->set->kind == INPUTS_ARRAY && s < panel->sites; s++)
        panel->mutation[s] =
            panel->mutation[s - 1] + (diversity_at(panel, s - 1) + diversity_at(panel, s)) / 2;
    ISA_SELECT(compare_sites, isa_chosen())(panel);
    for (size_t c = SITE_REGION_STRAYS; c <= SITE_REGION_CONFLICTS; c++)
        average_region(line_of(panel->site_inputs, c), panel->sites, 0.01F, 0.1F);
}
