#include "tmrca/cnn/scope.h"

#include "popgen/history.h"

enum { FEWEST_SITES = 200 };
#define SLACK 2.0

const char *const TRAIT_NAMES[TRAITS] = {"haplotypes",     "ne",        "theta",
                                         "rho_over_theta", "diversity", "singletons"};

static const char *const MEANINGS[TRAITS] = {
    "the number of haplotypes",
    "Ne",
    "theta (4 Ne mu)",
    "the ratio of recombination to mutation",
    "the sites' diversity as a share of theta",
    "the share of sites that are singletons",
};

static void measure_sites(double *values, const struct header *header, const struct chunk *chunk)
{
    const struct site *first = chunk->sites, *last = first + chunk->site_count - 1;
    struct interval where = {first->position, last->position + 1};
    double differences = 0, singletons = 1;
    for (const struct site *site = first; site <= last; site++) {
        double called = site->called, count = site->count;
        differences += 2 * count * (called - count) / MAX(called * (called - 1), 1);
        singletons += MIN(count, called - count) <= 1;
    }
    double morgans = chunk_morgans(chunk, where.end) - chunk_morgans(chunk, where.start);
    double callable = (double)MAX(chunk_callable_bp(chunk, where), 1);
    values[TRAIT_RHO_OVER_THETA] = morgans / (double)(where.end - where.start) / header->mu;
    values[TRAIT_DIVERSITY] = differences / callable / values[TRAIT_THETA];
    values[TRAIT_SINGLETONS] = singletons / chunk->site_count;
}

struct scope scope_of_chunk(const struct header *header, const struct chunk *chunk)
{
    struct scope scope = {0};
    scope.most[TRAIT_HAPLOTYPES] = present_haplotypes(header, chunk);
    scope.most[TRAIT_NE] = header->ne;
    scope.most[TRAIT_THETA] = header_theta(header);
    if (chunk->site_count >= FEWEST_SITES) measure_sites(scope.most, header, chunk);
    for (size_t t = 0; t < TRAITS; t++) scope.least[t] = scope.most[t];
    return scope;
}

void scope_widen(struct scope *scope, const struct scope *other)
{
    for (size_t t = 0; t < TRAITS; t++) {
        if (!(other->most[t] > 0)) continue;
        scope->least[t] =
            scope->most[t] > 0 ? MIN(scope->least[t], other->least[t]) : other->least[t];
        scope->most[t] = MAX(scope->most[t], other->most[t]);
    }
}

void scope_warn(const struct scope *trained, const struct input_set *inputs,
                const struct scope *data, const char *contig, unsigned *warned)
{
    for (unsigned t = 0; t < TRAITS; t++) {
        double value = data->most[t], least = trained->least[t], most = trained->most[t];
        bool scale_free = inputs->kind == INPUTS_SEQUENCE && (t == TRAIT_NE || t == TRAIT_THETA);
        if (scale_free || *warned >> t & 1 || !(value > 0 && most > 0)) continue;
        if (value >= least / SLACK && value <= most * SLACK) continue;
        report_warning("%s: %s is %.3g, but the model was trained on %.3g to %.3g. Check --model "
                       "and the options of vcf2pairs, or fit a model to such data with cnn-train",
                       contig, MEANINGS[t], value, least, most);
        *warned |= 1U << t;
    }
}
