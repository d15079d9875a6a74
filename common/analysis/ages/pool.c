#include "analysis/ages/pool.h"

#include <strings.h>

static bool alike(const char *a, const char *b)
{
    return !a || !b || !strcasecmp(a, b);
}

static bool same_direction(const struct age_row *a, const struct age_row *b)
{
    return alike(a->ancestral, b->ancestral) && alike(a->derived, b->derived);
}

bool same_alleles(const struct age_row *a, const struct age_row *b)
{
    return same_direction(a, b) ||
           (alike(a->ancestral, b->derived) && alike(a->derived, b->ancestral));
}

/* Zeroed is empty, and has no mean. */
struct average {
    double sum, weight;
};

static void include(struct average *average, double value, double weight)
{
    if (isnan(value)) return;
    average->sum += weight * value;
    average->weight += weight;
}

static double mean_of(struct average average)
{
    return average.weight > 0 ? average.sum / average.weight : NAN;
}

/* The surest basis decides. Populations share their genealogy, so their inferences are not
 * independent: the log odds are averaged, not added. */
static struct age_row pool_polarity(const struct age_row *rows, size_t count)
{
    const double least_doubt = 1e-5;
    const struct age_row *surest = rows;
    for (size_t i = 0; i < count; i++)
        if (rows[i].basis > surest->basis || (rows[i].basis == surest->basis && !surest->derived))
            surest = &rows[i];
    struct average log_odds = {0};
    for (size_t i = 0; i < count; i++) {
        if (rows[i].basis != surest->basis) continue;
        double doubt = fmin(fmax(1 - rows[i].confidence, least_doubt), 1 - least_doubt);
        include(&log_odds, (same_direction(&rows[i], surest) ? 1 : -1) * log((1 - doubt) / doubt),
                1);
    }
    struct age_row pooled = age_row_blank(AGE_ABSENT);
    bool turned = mean_of(log_odds) < 0;
    pooled.ancestral = turned ? surest->derived : surest->ancestral;
    pooled.derived = turned ? surest->ancestral : surest->derived;
    pooled.basis = surest->basis;
    if (!isnan(surest->confidence)) pooled.confidence = 1 / (1 + exp(-fabs(mean_of(log_odds))));
    return pooled;
}

static void add_counts(struct age_row *pooled, const struct age_row *row)
{
    if (row->count < 0 || row->haplotypes < row->count) return;
    pooled->count = MAX(pooled->count, 0) +
                    (same_direction(row, pooled) ? row->count : row->haplotypes - row->count);
    pooled->haplotypes = MAX(pooled->haplotypes, 0) + row->haplotypes;
}

/* Weighted by the pairs kept (Nait Saada et al. 2023), or equally where none was. */
static void pool_bound(struct age_row *pooled, const struct age_row *rows, size_t count, int side)
{
    struct average weighted = {0}, plain = {0};
    for (size_t i = 0; i < count; i++) {
        const struct bound *bound = &rows[i].bounds[side];
        if (!same_direction(&rows[i], pooled)) continue;
        include(&weighted, bound->time, rows[i].tallied ? (double)bound->kept : 1);
        include(&plain, bound->time, 1);
        pooled->bounds[side].kept += bound->kept;
        pooled->bounds[side].rejected += bound->rejected;
        pooled->tallied |= rows[i].tallied;
    }
    pooled->bounds[side].time = mean_of(weighted.weight > 0 ? weighted : plain);
}

/* The populations' posteriors rest on much the same mutations, so they are averaged and not
 * multiplied: quantile by quantile in logs, each weighted by its precision. */
static int pool_calibrated(struct age_row *pooled, const struct age_row *rows, size_t count)
{
    const double least_variance = 1e-4;
    struct average figures[AGE_FIGURES] = {0};
    int populations = 0;
    for (size_t i = 0; i < count; i++) {
        const double *ages = rows[i].ages;
        double width = log(ages[AGE_UPPER] / ages[AGE_LOWER]);
        if (!same_direction(&rows[i], pooled) || !isfinite(width) || isnan(ages[AGE_MEAN]))
            continue;
        double weight = 1 / (width * width + least_variance);
        for (int f = 0; f < AGE_FIGURES; f++)
            include(&figures[f], f == AGE_MEAN ? ages[f] : log(ages[f]), weight);
        populations++;
    }
    for (int f = 0; f < AGE_FIGURES; f++)
        pooled->ages[f] = f == AGE_MEAN ? mean_of(figures[f]) : exp(mean_of(figures[f]));
    return populations;
}

/* Tables with no bounds have their ages averaged. A fixed allele adds a bound, but has no age. */
static int pool_plainly(struct age_row *pooled, const struct age_row *rows, size_t count)
{
    struct average ages = {0};
    int populations = 0;
    for (size_t i = 0; i < count; i++) {
        if (!same_direction(&rows[i], pooled) || rows[i].status == AGE_FIXED) continue;
        include(&ages, rows[i].ages[AGE_MEAN], 1);
        populations += !isnan(rows[i].ages[AGE_MEAN]) || !isnan(rule_age(rows[i].bounds));
    }
    double midpoint = rule_age(pooled->bounds);
    if (populations) pooled->ages[AGE_MEAN] = isnan(midpoint) ? mean_of(ages) : midpoint;
    return populations;
}

struct age_row pool_rows(const struct age_row *rows, size_t count, bool paper, int *populations)
{
    struct age_row pooled = pool_polarity(rows, count);
    pooled.chrom = rows->chrom;
    pooled.pos = rows->pos;
    pooled.in_years = rows->in_years;
    for (size_t i = 0; i < count; i++) {
        if (!pooled.id) pooled.id = rows[i].id;
        pooled.status =
            MIN(pooled.status, rows[i].status == AGE_OK ? AGE_NO_PAIRS : rows[i].status);
        add_counts(&pooled, &rows[i]);
    }
    for (int side = 0; side < SIDES; side++) pool_bound(&pooled, rows, count, side);
    *populations = paper ? 0 : pool_calibrated(&pooled, rows, count);
    if (!*populations) *populations = pool_plainly(&pooled, rows, count);
    if (*populations) pooled.status = AGE_OK;
    return pooled;
}
