/* The site channels that need no comparison of sites: a site's own frequency and gaps, the
 * population, how the variants were found, and averages over the region. */
#include "tmrca/cnn/site_inputs.h"

#include <math.h>
#include <stdlib.h>

#include "popgen/history.h"
#include "popgen/kept.h"

static inline void put_frequency(struct channels to, size_t s, float frequency, float haplotypes)
{
    float least = 0.5F / haplotypes;
    line_of(to, INPUT_FREQUENCY)[s] = 2 * frequency - 0.5F;
    line_of(to, INPUT_LOG_CARRIERS)[s] = quarter_log2(8 * MAX(frequency, least));
    line_of(to, INPUT_LOG_OTHERS)[s] = quarter_log2(MAX(1 - frequency, least));
    line_of(to, INPUT_SINGLETON)[s] = 1 / MAX(frequency * haplotypes, 1);
}

void describe_frequency(struct channels at_site, double frequency, size_t haplotypes)
{
    put_frequency(at_site, 0, (float)frequency, (float)haplotypes);
}

static void fill(const struct site_run *run, size_t channel, float value)
{
    float *line = line_of(run->inputs, channel);
    for (size_t s = 0; s < run->count; s++) line[s] = value;
}

static void describe_each(const struct site_run *run)
{
    const struct site *sites = run->chunk->sites + run->first;
    const struct site_record *records = run->records;
    struct channels to = run->inputs;
    size_t count = run->count;
    float *frequencies = line_of(to, INPUT_FREQUENCY), haplotypes = (float)run->haplotypes;
    for (size_t s = 0; s < count; s++)
        frequencies[s] = (float)sites[s].count / (float)MAX(sites[s].called, 1);
    for (size_t s = 0; s < count; s++) put_frequency(to, s, frequencies[s], haplotypes);
    for (size_t s = 0; s < count; s++) line_of(to, INPUT_UNPOLARISED)[s] = 1 - records[s].polarised;
    for (size_t s = 0; s <= count; s++) {
        line_of(to, INPUT_THETA_LEFT)[s] = gap_channel(records[s].theta_gap);
        line_of(to, INPUT_RHO_LEFT)[s] = gap_channel(records[s].rho_gap);
    }
    memcpy(line_of(to, INPUT_THETA_RIGHT), line_of(to, INPUT_THETA_LEFT) + 1,
           count * sizeof(float));
    memcpy(line_of(to, INPUT_RHO_RIGHT), line_of(to, INPUT_RHO_LEFT) + 1, count * sizeof(float));
    fill(run, INPUT_HAPLOTYPES, quarter_log2(MAX(haplotypes, 2) / 100));
}

/* The share of a site's variance that imputation leaves unexplained. */
static void describe_dosages(const struct site_run *run)
{
    const struct chunk *chunk = run->chunk;
    uint64_t *sums = NEW(uint64_t, run->count), *doubts = NEW(uint64_t, run->count), all = 0;
    for (uint32_t h = 0; h < header_haplotypes(run->header); h++) {
        if (!chunk->present[h]) continue;
        const uint8_t *dosages = chunk->dosages + (size_t)h * chunk->site_count + run->first;
        all += 255;
        for (size_t s = 0; s < run->count; s++) {
            sums[s] += dosages[s];
            doubts[s] += (uint64_t)dosages[s] * (255U - dosages[s]);
        }
    }
    for (size_t s = 0; s < run->count; s++) {
        double variance = (double)sums[s] * (double)(all - sums[s]) / (double)MAX(all, 1);
        line_of(run->inputs, INPUT_UNCERTAINTY)[s] =
            (float)(2 * sqrt((double)doubts[s] / MAX(variance, 1)));
    }
    FREE_ALL(sums, doubts);
}

/* Quantiles of the pairwise TMRCA, against those of a population of constant size. */
static void describe_prior(const struct site_run *run)
{
    static const double SHARES[PRIOR_QUANTILES] = {0.01, 0.08, 0.3, 0.6, 0.95};
    struct clock clock = {.sizes = header_sizes(run->header)};
    for (size_t q = 0; q < PRIOR_QUANTILES; q++) {
        double hazard = -log(1 - SHARES[q]);
        double ratio = clock_generations(&clock, hazard) / (2 * run->header->ne * hazard);
        fill(run, INPUT_PRIOR + q, 2 * quarter_log2((float)fmin(fmax(ratio, 1e-2), 1e2)));
    }
}

/* Replace each value with quarter_log2((mean over the region + least) / typical). */
static void average_regions(const struct site_run *run, size_t first, size_t last, float least,
                            float typical)
{
    size_t sites = run->count;
    double *sums = NEW(double, sites + 1);
    for (size_t channel = first; channel <= last; channel++) {
        float *line = line_of(run->inputs, channel);
        for (size_t s = 0; s < sites; s++) sums[s + 1] = sums[s] + line[s];
        for (size_t s = 0; s < sites; s++) {
            size_t start = s - MIN(s, REGION), end = MIN(s + REGION + 1, sites);
            line[s] = (float)(sums[end] - sums[start]) / (float)(int)(end - start);
        }
        for (size_t s = 0; s < sites; s++) line[s] = quarter_log2((line[s] + least) / typical);
    }
    free(sums);
}

static void describe_regions(const struct site_run *run)
{
    struct channels to = run->inputs;
    for (size_t s = 0; s < run->count; s++) {
        const struct site_record *record = &run->records[s];
        float minor = lesser(record->carriers, (float)run->haplotypes - record->carriers);
        line_of(to, INPUT_REGION_SINGLETONS)[s] = (float)(minor <= 1);
        line_of(to, INPUT_REGION_DIVERSITY)[s] = site_diversity(record, run->haplotypes);
        line_of(to, INPUT_REGION_THETA)[s] = lesser(record->theta_gap, LONGEST_GAP);
        line_of(to, INPUT_REGION_RHO)[s] = lesser(record->rho_gap, LONGEST_GAP);
    }
    average_regions(run, INPUT_REGION_SINGLETONS, INPUT_REGION_RHO, 0.005F, 0.2F);
}

/* These stay zero for complete sequence of the present day with true ancestral alleles. */
static void describe_design(const struct site_run *run)
{
    const struct header *header = run->header;
    const struct site *sites = run->chunk->sites + run->first;
    struct kept kept = header_kept(header);
    float lost = (float)kept_deficit(kept), haplotypes = (float)header_haplotypes(header);
    float wrong[POLARITY_HIGH + 1] = {0};
    double age = mean_sample_age(header);
    fill(run, INPUT_LOST, 0);
    for (size_t s = 0; kept.count && s < run->count; s++) {
        uint32_t minor = MIN(sites[s].count, sites[s].called - sites[s].count);
        line_of(run->inputs, INPUT_LOST)[s] = (float)(1 - kept_share(kept, minor));
    }
    fill(run, INPUT_LOST_COPIES, quarter_log2(1 + 3 * lost));
    fill(run, INPUT_LOST_FREQUENCY, quarter_log2(1 + 300 * lost / haplotypes));
    for (size_t i = 0; i < COUNT_OF(header->wrong_ancestral); i++)
        wrong[POLARITY_LOW + i] = quarter_log2((float)(1 + 100 * header->wrong_ancestral[i]));
    for (size_t s = 0; s < run->count; s++)
        line_of(run->inputs, INPUT_WRONG_ANCESTRAL)[s] = wrong[sites[s].polarity];
    fill(run, INPUT_SAMPLE_AGE, quarter_log2((float)(1 + 100 * age / (2 * header->ne))));
}

static void describe_coefficients(const struct site_run *run)
{
    for (size_t term = 0; term < SITE_TERMS; term++) {
        float *line = line_of(run->inputs, INPUT_FILTER_SHAPE + term);
        for (size_t s = 0; s < run->count; s++)
            line[s] =
                run->coefficients ? quarter_log2(2 * run->coefficients[s].adds[term] + 0.01F) : 0;
    }
}

/* From -1 for the first place in a bin to 1 for the last. */
static void describe_parts(const struct site_run *run)
{
    const struct site_bins *bins = run->bins;
    float last = (float)bins->slots - 1;
    for (size_t s = 0, part = 0; s < run->count; s++) {
        while (bins->part_sites[part + 1] <= run->first + s) part++;
        line_of(run->inputs, INPUT_PART)[s] =
            2 * (float)(bins->part_slots[part] % bins->slots) / last - 1;
    }
}

void describe_sites(const struct site_run *run)
{
    describe_each(run);
    describe_prior(run);
    run->chunk->dosages ? describe_dosages(run) : fill(run, INPUT_UNCERTAINTY, 0);
    describe_regions(run);
    if (run->set->edition < 2) return;
    describe_design(run);
    run->bins->slots > 1 ? describe_parts(run) : fill(run, INPUT_PART, 0);
    describe_coefficients(run);
}

void describe_linkage(const struct site_run *run)
{
    ISA_SELECT(compare_sites, isa_chosen())(run);
    average_regions(run, INPUT_REGION_STRAYS, INPUT_REGION_CONFLICTS, 0.01F, 0.1F);
}
