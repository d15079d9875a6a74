#include "tmrca/gamma/features.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/rough.h"
#include "popgen/history.h"
#include "popgen/kept.h"
#include "tmrca/gamma/linkage.h"

static const double MOST_RHO = 1e4; /* a longer jump forgets no more */

/* Sums over the steps before one. */
struct totals {
    double length, theta;
    double diversity, watterson,
        singletons;        /* each estimates θ, in a neutral constant population */
    double sites, missing; /* the second in shares of a site's calls */
};

struct describer {
    const struct header *header;
    const struct chunk *chunk;
    const struct steps *steps;
    struct totals *before;
    struct linkage *linkage;
    uint32_t present;
};

/* Features are logarithms, scaled to be of order one. */
static float feature(double x)
{
    return 0.25F * rough_log2(x);
}

/* The mean rate of coalescence up to a time, relative to a constant population's. */
static float describe_rate(struct clock *clock, const struct header *header, double time)
{
    double hazard = clock_coalescent_time(clock, 2 * header->ne * time);
    return feature(fmin(fmax(hazard / time, 1e-3), 1e2)) * 2;
}

/* The features that are the same at every step. */
static void describe_sample(const struct describer *from, float *out)
{
    static const double times[HISTORY_FEATURES] = {0.004, 0.02, 0.08, 0.3, 1, 3};
    const struct header *header = from->header;
    struct clock clock = {.sizes = header_sizes(header)};
    out[CONTEXT_LATEST_HISTORY] = describe_rate(&clock, header, 0.0008);
    for (size_t i = 0; i < HISTORY_FEATURES; i++)
        out[CONTEXT_HISTORY + i] = describe_rate(&clock, header, times[i]);
    out[CONTEXT_HAPLOTYPES] = feature(MIN(MAX(from->present, 2), 4096) / 64.0);
    double lost = kept_deficit(header_kept(header)), age = mean_sample_age(header);
    out[CONTEXT_LOST_SINGLETONS] = (float)(1 - kept_share(header_kept(header), 1));
    out[CONTEXT_LOST_COUNT] = feature(1 + fmin(lost, 255));
    out[CONTEXT_LOST_FREQUENCY] = feature(1 + fmin(400 * lost / MAX(from->present, 2), 60));
    out[CONTEXT_SAMPLE_AGE] = feature(1 + fmin(200 * age / header->ne, 100));
}

static double missing_share(const struct site *site, uint32_t present)
{
    return site->called < present ? 1 - (double)site->called / present : 0;
}

static struct totals *add_up(const struct chunk *chunk, const struct steps *steps, uint32_t present)
{
    double harmonic = 0;
    for (uint32_t i = 1; i < MAX(present, 2); i++) harmonic += 1.0 / i;
    struct totals *before = NEW(struct totals, steps->count + 1), sum = {0};
    for (uint32_t k = 0; k < steps->count; before[++k] = sum) {
        const struct step *step = &steps->at[k];
        struct interval where = {step->start, step[1].start};
        sum.length += steps->theta * (double)(where.end - where.start);
        sum.theta += steps->theta * chunk_mutable_bp(chunk, where);
        for (uint32_t s = step->first_site; s < step[1].first_site; s++) {
            double count = chunk->sites[s].count, called = MAX(chunk->sites[s].called, 2);
            sum.diversity += 2 * count * (called - count) / (called * (called - 1));
            sum.sites++;
            sum.missing += missing_share(&chunk->sites[s], present);
            sum.watterson += 1 / harmonic;
            if (count == 1 || count == called - 1) sum.singletons += (called - 1) / called;
        }
    }
    return before;
}

/* The step `offset` away from `k`, or the outermost. */
static uint32_t step_near(const struct describer *from, uint32_t k, int offset)
{
    return (uint32_t)MIN(MAX((int64_t)k + offset, 0), from->steps->count - 1);
}

static double rho_between(const struct describer *from, uint32_t k, int offset)
{
    const struct step *at = from->steps->at;
    return fmin(fabs(at[step_near(from, k, offset)].rho - at[k].rho), MOST_RHO);
}

/* Over the steps from `first` to `last` away from `k`, in either order. */
static inline struct totals window(const struct describer *from, uint32_t k, int first, int last)
{
    const struct totals *a = &from->before[step_near(from, k, MIN(first, last))];
    const struct totals *b = &from->before[step_near(from, k, MAX(first, last)) + 1];
    return (struct totals){b->length - a->length,         b->theta - a->theta,
                           b->diversity - a->diversity,   b->watterson - a->watterson,
                           b->singletons - a->singletons, b->sites - a->sites,
                           b->missing - a->missing};
}

/* An estimate of θ over the θ that the stated Ne implies, drawn towards 1 where data are few. */
static float relative(double estimate, double theta)
{
    return 2 * feature((estimate + 0.3) / (theta + 0.3));
}

static void describe_context(const struct describer *from, uint32_t k, float *out)
{
    static const int reaches[WINDOWS_AROUND] = {3, 24, WIDE_WINDOW};
    struct totals sum;
    for (size_t i = 0; i < WINDOWS_AROUND; i++) {
        float *around = out + CONTEXT_WINDOWS + i * WINDOW_FEATURES;
        sum = window(from, k, -reaches[i], reaches[i]);
        double rho = rho_between(from, k, -reaches[i]) + rho_between(from, k, reaches[i]);
        around[WINDOW_DIVERSITY] = relative(sum.diversity, sum.theta);
        around[WINDOW_WATTERSON] = relative(sum.watterson, sum.theta);
        around[WINDOW_RHO_PER_THETA] = feature((rho + 0.01) / (sum.length + 0.01));
    }
    out[CONTEXT_SINGLETONS] = relative(sum.singletons, sum.theta);
    out[CONTEXT_CALLABLE] = feature((sum.theta + 1) / (sum.length + 1));
    out[CONTEXT_MISSING] = (float)(4 * sum.missing / (sum.sites + 1));
    out[CONTEXT_SHORTNESS] =
        feature((2.0 * WIDE_WINDOW + 1) / MIN(from->steps->count, 2 * WIDE_WINDOW + 1));
}

/* `side` is 1 for the later steps and -1 for the earlier. */
static void describe_side(const struct describer *from, uint32_t k, int side, float *out)
{
    double rho = rho_between(from, k, side);
    const struct linkage *gap = &from->linkage[from->steps->at[k + (side > 0)].first_site];
    struct totals near = window(from, k, side, 3 * side);
    out[SIDE_RHO] = feature(rho + 0.003) + 0.5F;
    out[SIDE_FAR_RHO] = feature(rho_between(from, k, 4 * side) + 0.01);
    out[SIDE_BREAKS] = feature(gap->breaks * (rho + 0.003) + 0.03) + 0.5F;
    out[SIDE_BROAD_BREAKS] = feature(gap->broad_breaks * (rho + 0.003) + 0.001) + 2;
    out[SIDE_DIVERSITY] = relative(near.diversity, near.theta);
}

static bool is_far_from_data(const struct describer *from, uint32_t k, int side)
{
    enum { FAR_RHO = 10 };
    for (int offset = 0; abs(offset) < WIDE_WINDOW; offset += side) {
        if (window(from, k, offset, offset).theta > 0) return false;
        if (rho_between(from, k, offset) > FAR_RHO) return true;
    }
    return false;
}

static void describe_step(const struct describer *from, uint32_t k, struct step_features *step)
{
    struct totals own = window(from, k, 0, 0);
    step->theta = (float)fmin(own.theta, 1e6);
    step->in_gap = is_far_from_data(from, k, -1) && is_far_from_data(from, k, 1);
    for (int direction = FORWARD, ahead = 1; direction < DIRECTIONS; direction++, ahead = -1) {
        float *out = step->entry[direction];
        describe_side(from, k, ahead, out + ENTRY_AHEAD);
        memcpy(step->entry[!direction] + ENTRY_BEHIND, out + ENTRY_AHEAD,
               SIDE_FEATURES * sizeof *out);
        out[ENTRY_THETA] = feature(own.theta + 0.02);
        out[ENTRY_LENGTH] = feature(own.length + 0.02);
        out[ENTRY_DIVERSITY] = feature(own.diversity + 0.02);
        out[ENTRY_WATTERSON] = feature(own.watterson + 0.02);
        out[ENTRY_LAST_DIVERSITY] = feature(window(from, k, -ahead, -ahead).diversity + 0.02);
        step->rho[direction] = (float)rho_between(from, k, -ahead);
    }
}

/* The odds that the given ancestor is wrong go about as the two alleles' counts do. */
static float describe_doubt(const struct header *header, const struct site *site)
{
    if (site->polarity == POLARITY_UNKNOWN) return 0;
    double wrong = header->wrong_ancestral[site->polarity - POLARITY_LOW];
    return feature(1 + fmin(30 * wrong * site->count / MAX(site->called - site->count, 1), 1e3));
}

static void describe_site(const struct describer *from, uint32_t s, uint32_t k, float *out)
{
    const struct site *site = &from->chunk->sites[s];
    const struct linkage *linkage = &from->linkage[s];
    double called = MAX(site->called, 2), share = site->count / called;
    out[SITE_LOG_FREQUENCY] = feature(share + 1e-4) + 1;
    out[SITE_LOG_REST] = feature(1 - share + 1e-3) * 2;
    out[SITE_FREQUENCY] = (float)(4 * share - 1);
    out[SITE_RARITY] = 1.0F / (float)MAX(site->count, 1);
    out[SITE_UNPOLARISED] = site->polarity == POLARITY_UNKNOWN ? 1 : 0;
    out[SITE_UNPOLARISED_FREQUENCY] = site->polarity == POLARITY_UNKNOWN ? (float)(4 * share) : 0;
    out[SITE_TWINS] = feature(1 + linkage->twins) * 2;
    out[SITE_INSIDE] = feature(1 + linkage->inside) * 2;
    out[SITE_OUTSIDE] = feature(1 + linkage->outside) * 2;
    out[SITE_CONFLICTS] = feature(1 + linkage->conflicts) * 2;
    out[SITE_NEAR_CONFLICTS] = feature(linkage->near_conflicts + 0.002) + 2;
    out[SITE_RHO] = feature(rho_between(from, k, -1) + rho_between(from, k, 1) + 0.01);
    out[SITE_MISSING] = (float)(4 * missing_share(site, from->present));
    out[SITE_DOUBT] = describe_doubt(from->header, site);
}

struct features features_of(const struct header *header, const struct chunk *chunk,
                            const struct steps *steps, enum isa isa)
{
    struct columns columns;
    columns_init_sparse(&columns, header, chunk);
    struct describer from = {header,
                             chunk,
                             steps,
                             add_up(chunk, steps, columns.present),
                             NEW(struct linkage, chunk->site_count + 1),
                             columns.present};
    ISA_SELECT(linkage_find, isa)(&columns, chunk->site_count, from.linkage);
    columns_free(&columns);

    float sample[CONTEXT_FEATURES] = {0};
    describe_sample(&from, sample);
    struct features features = {NEW(struct step_features, steps->count),
                                NEW(struct site_features, chunk->site_count)};
    for (uint32_t k = 0; k < steps->count; k++) {
        struct step_features *step = &features.steps[k];
        memcpy(step->context, sample, sizeof sample);
        describe_context(&from, k, step->context);
        describe_step(&from, k, step);
        for (uint32_t s = steps->at[k].first_site; s < steps->at[k + 1].first_site; s++) {
            describe_site(&from, s, k, features.sites[s].features);
            features.sites[s].step = k;
        }
    }
    free(from.before);
    free(from.linkage);
    return features;
}

void features_free(struct features *features)
{
    free(features->steps);
    free(features->sites);
    *features = (struct features){0};
}
