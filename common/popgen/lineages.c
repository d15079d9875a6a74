#include "popgen/lineages.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "stats/gamma.h"

enum { SINGLE_LEVELS = 24, MOST_LEVELS = 400, LAST_EDGE = 32 };

/* The time until the sample has some number of lineages is a sum of exponentials. */
struct waiting {
    double mean, variance, third_cumulant;
};

/* The mean of the lesser of that time and `limit`, by the shifted gamma with the same cumulants. */
static double capped_mean(struct waiting wait, double limit)
{
    double deviation = sqrt(wait.variance);
    if (limit >= wait.mean + 40 * deviation) return wait.mean;
    double scale = wait.third_cumulant / (2 * wait.variance),
           shape = wait.variance / (scale * scale);
    double shift = wait.mean - shape * scale, x = (limit - shift) / scale;
    if (x <= 0 || limit <= wait.mean - 8 * deviation) return limit;
    if (shape > 5000) return fmin(limit, wait.mean);
    return shift + scale * (shape * gamma_cdf(shape + 1, x) + x * (1 - gamma_cdf(shape, x)));
}

static void place_edges(struct lineages *lineages, uint32_t cells_per_octave)
{
    int first = (int)floor(log2(0.25 / lineages->haplotypes));
    lineages->cells = 1 + (uint32_t)((int)log2(LAST_EDGE) - first) * cells_per_octave;
    lineages->edges = NEW(double, lineages->cells + 1);
    for (uint32_t c = 1; c <= lineages->cells; c++)
        lineages->edges[c] = exp2(first + (c - 1.0) / cells_per_octave);
}

void lineages_init(struct lineages *lineages, uint32_t haplotypes, uint32_t cells_per_octave)
{
    *lineages = (struct lineages){.haplotypes = haplotypes, .count = NEW(double, MOST_LEVELS)};
    place_edges(lineages, cells_per_octave);
    size_t cells = lineages->cells;
    lineages->time = NEW(double, MOST_LEVELS *cells);
    double *spent = NEW(double, cells + 1); /* before each edge, at the levels so far */
    struct waiting wait = {0};
    for (uint32_t k = haplotypes; k >= 2; lineages->levels++) {
        double before = wait.mean, length = 0;
        for (uint32_t left = MAX(MIN(k, 2 * (haplotypes - k) + k / 4) / SINGLE_LEVELS, 1); left;
             left--, k--) {
            double mean = 2 / (k * (k - 1.0));
            wait = (struct waiting){wait.mean + mean, wait.variance + mean * mean,
                                    wait.third_cumulant + 2 * mean * mean * mean};
            length += k * mean;
        }
        lineages->count[lineages->levels] = length / (wait.mean - before);
        double *time = lineages->time + lineages->levels * cells, last = 0;
        for (size_t c = 0; c < cells; c++) {
            double now = capped_mean(wait, lineages->edges[c + 1]), here = now - spent[c + 1];
            time[c] = fmax(here - last, 0);
            last = here;
            spent[c + 1] = now;
        }
    }
    free(spent);
}

void lineages_free(struct lineages *lineages)
{
    FREE_ALL(lineages->edges, lineages->count, lineages->time);
    *lineages = (struct lineages){0};
}

/* One of k lineages has b or more of n descendants with chance C(n-b, k-1) / C(n-1, k-1). */
static double at_least(double n, double k, double b)
{
    if (b <= 1 || n - b - k + 2 <= 0) return b <= 1;
    return exp(log_gamma(n - b + 1) - log_gamma(n - b - k + 2) - log_gamma(n) +
               log_gamma(n - k + 1));
}

double lineages_with_descendants(const struct lineages *lineages, uint32_t level, uint32_t fewest,
                                 uint32_t most)
{
    double n = lineages->haplotypes, k = lineages->count[level];
    if ((k - 1) * (fewest - 1) > 40 * n) return 0;
    return k * fmax(at_least(n, k, fewest) - at_least(n, k, most + 1.0), 0);
}

void lineages_add_branches(const struct lineages *lineages, uint32_t fewest, uint32_t most,
                           double weight, double *by_cell)
{
    for (uint32_t level = 0; level < lineages->levels; level++) {
        double branches = weight * lineages_with_descendants(lineages, level, fewest, most);
        const double *time = lineages->time + (size_t)level * lineages->cells;
        for (uint32_t c = 0; branches > 0 && c < lineages->cells; c++)
            by_cell[c] += branches * time[c];
    }
}
