/* The sites of each bin are Poisson, but for their dispersion. The log sizes take a random walk
 * from cell to cell, and the penalised likelihood is maximised by Fisher scoring. */
#include "popgen/spectrum_fit.h"

#include <math.h>
#include <stdlib.h>

#include "stats/solve.h"

enum { MOST_CELLS = 32, MOST_ROUNDS = 60 };
/* The walk's typical step for an octave of coalescent time: when the sample's lineages are many;
 * and from where they are few, since a folded spectrum says little of those times. */
static const double RECENT_STEP = 0.6, ANCIENT_STEP = 0.25, ANCIENT_TIME = 0.5, LAST_CHANGE = 2;
static const double DECLINE_STEP = 0.42; /* a decline costs at least as much as this normal step */
/* The history must give the data's diversity. Scaling it to that afterwards would spoil the recent
 * sizes, which the rare alleles of a large sample fix far better. */
static const double DIVERSITY_MISFIT = 0.01, LEAST_SEEN = 0.01;
static const double LONGEST_MOVE = 1, SETTLED_MOVE = 1e-4;

struct fit {
    struct binned_spectrum binned;
    uint32_t cells;
    double dispersion[MOST_SPECTRUM_BINS];
    /* A pair's differences; and in each cell, those expected for a unit of its size, at the
     * variants that were kept and at the others. */
    double differences, differing[MOST_CELLS], lost[MOST_CELLS];
    double log_size[MOST_CELLS];
    double score[MOST_CELLS], information[MOST_CELLS * MOST_CELLS];
};

static double expected_sites(const struct fit *fit, const double *branches, double *by_cell)
{
    double sum = 0;
    for (uint32_t c = 0; c < fit->cells; c++)
        sum += by_cell[c] = branches[c] * exp(fit->log_size[c]);
    return sum;
}

static void add_count(struct fit *fit, const double *branches, double count, double dispersion)
{
    double parts[MOST_CELLS], expected = expected_sites(fit, branches, parts);
    double weight = 1 / (dispersion * expected);
    for (uint32_t i = 0; i < fit->cells; i++) {
        fit->score[i] += weight * (count - expected) * parts[i];
        for (uint32_t j = 0; j < fit->cells; j++)
            fit->information[i * fit->cells + j] += weight * parts[i] * parts[j];
    }
}

static void add_likelihood(struct fit *fit)
{
    for (uint32_t b = 0; b < fit->binned.count; b++)
        add_count(fit, fit->binned.bins[b].branches, fit->binned.bins[b].sites, fit->dispersion[b]);
    add_count(fit, fit->differing, fit->differences,
              DIVERSITY_MISFIT * DIVERSITY_MISFIT * fit->differences);
}

/* Steps have a Student's distribution, so that one large change costs less than a normal's. */
static void add_penalty(struct fit *fit)
{
    enum { FREEDOM = 4 };
    for (uint32_t i = 1, cells = fit->cells; i < cells; i++) {
        double usual = fit->binned.lineages.edges[i] < ANCIENT_TIME ? RECENT_STEP : ANCIENT_STEP;
        double step = fit->log_size[i] - fit->log_size[i - 1];
        double weight = (FREEDOM + 1) / (FREEDOM * usual * usual + step * step);
        /* The spectrum hardly tells a long decline from one sudden, deep crash. */
        if (step > 0) weight = fmax(weight, 1 / (DECLINE_STEP * DECLINE_STEP));
        fit->score[i] -= weight * step;
        fit->score[i - 1] += weight * step;
        fit->information[i * cells + i] += weight;
        fit->information[(i - 1) * cells + i - 1] += weight;
        fit->information[i * cells + i - 1] -= weight;
        fit->information[(i - 1) * cells + i] -= weight;
    }
}

/* Returns the longest move. */
static double improve(struct fit *fit, double pace)
{
    for (uint32_t i = 0; i < fit->cells; i++) fit->score[i] = 0;
    for (uint32_t i = 0; i < fit->cells * fit->cells; i++) fit->information[i] = 0;
    add_likelihood(fit);
    add_penalty(fit);
    if (!solve_positive(fit->information, fit->score, fit->cells)) return 0;
    double longest = 0;
    for (uint32_t i = 0; i < fit->cells; i++) longest = fmax(longest, fabs(fit->score[i]));
    for (uint32_t i = 0; i < fit->cells; i++)
        fit->log_size[i] += pace * fit->score[i] / fmax(longest / LONGEST_MOVE, 1);
    return longest;
}

static void find_differing(struct fit *fit, const struct spectrum *spectrum, struct kept kept)
{
    const struct lineages *lineages = &fit->binned.lineages;
    double n = spectrum->haplotypes;
    uint32_t half = spectrum->haplotypes / 2;
    uint32_t last = kept.count ? MIN((uint32_t)kept.knots[kept.count - 1].count, half) : 0;
    for (uint32_t first = 1, most; first <= last; first = most + 1) {
        most = MIN(first + first / 8, last);
        double k = (first + most) / 2.0, differ = 2 * k * (n - k) / (n * (n - 1));
        double weight = 2 * spectrum->mutations * differ * (1 - kept_share(kept, k));
        lineages_add_branches(lineages, first, most, weight, fit->lost);
        if (2 * most < spectrum->haplotypes)
            lineages_add_branches(lineages, spectrum->haplotypes - most,
                                  spectrum->haplotypes - first, weight, fit->lost);
    }
    for (uint32_t c = 0; c < fit->cells; c++) {
        double all =
            4 * spectrum->mutations * (exp(-lineages->edges[c]) - exp(-lineages->edges[c + 1]));
        fit->differing[c] = fmax(all - fit->lost[c], LEAST_SEEN * all);
    }
}

/* The last cells hold too few coalescences to differ from the one before. */
static struct epoch *epochs_of(const struct fit *fit, double ne, uint32_t *count)
{
    const double *edges = fit->binned.lineages.edges;
    for (*count = fit->cells; edges[*count - 1] > LAST_CHANGE;) --*count;
    struct epoch *epochs = NEW(struct epoch, *count);
    for (uint32_t c = 0; c < *count; c++) {
        epochs[c].size = exp(fit->log_size[c]);
        if (c)
            epochs[c].generation =
                epochs[c - 1].generation + 2 * epochs[c - 1].size * (edges[c] - edges[c - 1]);
    }
    double scale = ne / history_ne((struct sizes){epochs, *count});
    for (uint32_t c = 0; c < *count; c++)
        epochs[c] = (struct epoch){scale * epochs[c].generation, scale * epochs[c].size};
    return epochs;
}

struct epoch *spectrum_fit(const struct spectrum *spectrum, struct kept kept, double differences,
                           uint32_t *count)
{
    struct fit *fit = NEW(struct fit, 1);
    binned_spectrum_init(&fit->binned, spectrum, kept, 1);
    fit->cells = fit->binned.lineages.cells;
    fit->differences = differences;
    find_differing(fit, spectrum, kept);
    double parts[MOST_CELLS], ne = differences / (4 * spectrum->mutations);
    for (uint32_t c = 0; c < fit->cells; c++) fit->log_size[c] = log(ne);
    for (uint32_t b = 0; b < fit->binned.count; b++)
        fit->dispersion[b] =
            spectrum_dispersion(&fit->binned, b, population_scaled(ne, spectrum->morgans));
    for (int round = 0; round < MOST_ROUNDS; round++)
        if (improve(fit, round < MOST_ROUNDS / 2 ? 1 : 0.5) < SETTLED_MOVE) break;
    ne *= 1 + fmin(expected_sites(fit, fit->lost, parts) / differences, 10);
    struct epoch *epochs = epochs_of(fit, ne, count);
    binned_spectrum_free(&fit->binned);
    free(fit);
    return epochs;
}
