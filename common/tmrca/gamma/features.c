#include "tmrca/gamma/features.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "popgen/history.h"
#include "tmrca/filter/rough.h"
#include "tmrca/gamma/linkage.h"

static const double MOST_RHO = 1e4; /* a longer jump forgets no more */

/* Sums over the steps before one. The last three each estimate θ, in a neutral constant population.
 */
struct totals {
    double length, theta, diversity, watterson, singletons;
};

struct describer {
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

/* The mean rate of coalescence up to each of several times, relative to a constant population's. */
static void describe_history(const struct header *header, float *features)
{
    static const double times[HISTORY_FEATURES] = {0.004, 0.02, 0.08, 0.3, 1, 3};
    struct clock clock = {.sizes = header_sizes(header)};
    for (size_t i = 0; i < HISTORY_FEATURES; i++) {
        double hazard = clock_coalescent_time(&clock, 2 * header->ne * times[i]);
        features[i] = feature(fmin(fmax(hazard / times[i], 1e-3), 1e2)) * 2;
    }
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
        sum.theta += steps->theta * (double)chunk_callable_bp(chunk, where);
        for (uint32_t s = step->first_site; s < step[1].first_site; s++) {
            double count = chunk->sites[s].count, called = MAX(chunk->sites[s].called, 2);
            sum.diversity += 2 * count * (called - count) / (called * (called - 1));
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
static struct totals window(const struct describer *from, uint32_t k, int first, int last)
{
    const struct totals *a = &from->before[step_near(from, k, MIN(first, last))];
    const struct totals *b = &from->before[step_near(from, k, MAX(first, last)) + 1];
    return (struct totals){b->length - a->length, b->theta - a->theta, b->diversity - a->diversity,
                           b->watterson - a->watterson, b->singletons - a->singletons};
}

/* An estimate of θ over the θ that the stated Ne implies, drawn towards 1 where data are few. */
static float relative(double estimate, double theta)
{
    return 2 * feature((estimate + 0.3) / (theta + 0.3));
}

static float *describe_context(const struct describer *from, uint32_t k, float *out)
{
    static const int reaches[] = {3, 24, WIDE_WINDOW};
    struct totals sum;
    for (size_t i = 0; i < COUNT_OF(reaches); i++) {
        sum = window(from, k, -reaches[i], reaches[i]);
        double rho = rho_between(from, k, -reaches[i]) + rho_between(from, k, reaches[i]);
        *out++ = relative(sum.diversity, sum.theta);
        *out++ = relative(sum.watterson, sum.theta);
        *out++ = feature((rho + 0.01) / (sum.length + 0.01));
    }
    *out++ = relative(sum.singletons, sum.theta);
    *out++ = feature((sum.theta + 1) / (sum.length + 1));
    *out++ = feature(MIN(MAX(from->present, 2), 4096) / 64.0);
    return out;
}

/* `ahead` is 1 for the forward pass and -1 for the backward. */
static void describe_entry(const struct describer *from, uint32_t k, int ahead, float *out)
{
    const struct step *step = &from->steps->at[k];
    for (int side = -1; side <= 1; side += 2) {
        double rho = rho_between(from, k, side * ahead);
        const struct linkage *gap = &from->linkage[step[side * ahead > 0].first_site];
        struct totals near = window(from, k, side * ahead, 3 * side * ahead);
        *out++ = feature(rho + 0.003) + 0.5F;
        *out++ = feature(rho_between(from, k, 4 * side * ahead) + 0.01);
        *out++ = feature(gap->breaks * (rho + 0.003) + 0.03) + 0.5F;
        *out++ = feature(gap->broad_breaks * (rho + 0.003) + 0.001) + 2;
        *out++ = relative(near.diversity, near.theta);
    }
    struct totals own = window(from, k, 0, 0);
    *out++ = feature(own.theta + 0.02);
    *out++ = feature(own.length + 0.02);
    *out++ = feature(own.diversity + 0.02);
    *out++ = feature(own.watterson + 0.02);
    *out = feature(window(from, k, -ahead, -ahead).diversity + 0.02);
}

static void describe_site(const struct describer *from, uint32_t s, uint32_t k, float *out)
{
    const struct site *site = &from->chunk->sites[s];
    const struct linkage *linkage = &from->linkage[s];
    double called = MAX(site->called, 2), share = site->count / called;
    *out++ = feature(share + 1e-4) + 1;
    *out++ = feature(1 - share + 1e-3) * 2;
    *out++ = (float)(4 * share - 1);
    *out++ = 1.0F / (float)MAX(site->count, 1);
    *out++ = site->polarity == POLARITY_UNKNOWN ? 1 : 0;
    *out++ = site->polarity == POLARITY_UNKNOWN ? (float)(4 * share) : 0;
    *out++ = feature(1 + linkage->twins) * 2;
    *out++ = feature(1 + linkage->inside) * 2;
    *out++ = feature(1 + linkage->outside) * 2;
    *out++ = feature(1 + linkage->conflicts) * 2;
    *out++ = feature(linkage->near_conflicts + 0.002) + 2;
    *out = feature(rho_between(from, k, -1) + rho_between(from, k, 1) + 0.01);
}

struct features features_of(const struct header *header, const struct chunk *chunk,
                            const struct steps *steps, enum isa isa)
{
    struct columns columns;
    columns_init(&columns, header, chunk);
    struct describer from = {chunk, steps, add_up(chunk, steps, columns.present),
                             NEW(struct linkage, chunk->site_count + 1), columns.present};
    ISA_SELECT(linkage_find, isa)(&columns, chunk->site_count, from.linkage);
    columns_free(&columns);

    float history[HISTORY_FEATURES];
    describe_history(header, history);
    struct features features = {NEW(struct step_features, steps->count),
                                NEW(struct site_features, chunk->site_count)};
    for (uint32_t k = 0; k < steps->count; k++) {
        struct step_features *step = &features.steps[k];
        memcpy(describe_context(&from, k, step->context), history, sizeof history);
        for (int direction = FORWARD, ahead = 1; direction < DIRECTIONS; direction++, ahead = -1) {
            describe_entry(&from, k, ahead, step->entry[direction]);
            step->rho[direction] = (float)rho_between(&from, k, -ahead);
        }
        step->theta = (float)fmin(window(&from, k, 0, 0).theta, 1e6);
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
