#include "analysis/ldsc/regression.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ldsc/least_squares.h"

#define MEDIAN_NULL_CHI2 0.4549
#define USUAL_TWO_STEP 30
#define ROUNDING_OF_SCORES 0.002 /* what three decimals can leave of a sum of many scores */

enum { REWEIGHTINGS = 2 };

/* One weighted regression. */
struct problem {
    const struct reference *reference;
    const struct regression_options *options;
    const char *trait;
    const struct association *rows;
    size_t count;
    double mean_people, total_size; /* of all the trait's SNPs; M summed over annotations */
    double intercept;               /* NAN if it is fitted */

    /* The model behind the weights. */
    double weight_h2, weight_intercept;
    bool weigh_by_predictor; /* use N l / mean N for l, as ldsc's first of two steps does */

    size_t *edges; /* of the jackknife's blocks, among `rows` */
    size_t blocks;
};

static size_t unknowns_of(const struct problem *problem)
{
    return problem->reference->columns + (isnan(problem->intercept) ? 1 : 0);
}

/* The inverse of the statistic's variance, and of the number of SNPs that repeat it. */
static double weight_of(const struct problem *problem, const struct association *row)
{
    double score = problem->reference->totals[row->snp];
    if (problem->weigh_by_predictor) score *= row->people / problem->mean_people;
    double h2 = MIN(MAX(problem->weight_h2, 0), 1);
    double mean =
        problem->weight_intercept + h2 * row->people * MAX(score, 1) / problem->total_size;
    return 1 / (2 * mean * mean * MAX(problem->reference->weight_scores[row->snp], 1));
}

/* Add the products of rows `from` to `to` to `sums`; returns the sum of their weights. */
static double add_rows(const struct problem *problem, size_t from, size_t to,
                       struct products *products, double *sums)
{
    size_t columns = problem->reference->columns;
    double weights = 0, known = isnan(problem->intercept) ? 0 : problem->intercept;
    for (const struct association *row = problem->rows + from; row < problem->rows + to; row++) {
        const float *scores = problem->reference->scores + row->snp * columns;
        double weight = weight_of(problem, row), root = sqrt(weight);
        double scale = root * row->people / problem->mean_people;
        double *cells = products_next_row(products);
        for (size_t c = 0; c < columns; c++) cells[c] = scale * scores[c];
        cells[columns] = root;
        cells[products->width - 1] = root * (row->chi2 - known);
        weights += weight;
    }
    products_move(products, sums);
    return weights;
}

static const char *predictor_name(const struct problem *problem, size_t index)
{
    const struct strings *names = &problem->reference->names;
    return index < names->count ? names->items[index] : "the intercept";
}

/* Scores are rounded, so annotations that add up to another leave them nearly dependent. */
static int check_collinearity(const struct problem *problem, const double *sums, double weights)
{
    size_t unknowns = unknowns_of(problem);
    double *squares = NEW(double, unknowns);
    size_t dependent = unexplained_squares(sums, unknowns, squares);
    for (size_t c = 0; !dependent && !problem->options->allow_collinear && c < unknowns; c++) {
        double share = squares[c] / sums[c * (unknowns + 1) + c];
        if (share < 1e-12 || (share < 1e-6 && sqrt(squares[c] / weights) < ROUNDING_OF_SCORES))
            dependent = c + 1;
    }
    free(squares);
    if (!dependent) return 0;
    return fail("%s: %s is a combination of the other LD scores: leave one annotation out",
                problem->trait, predictor_name(problem, dependent - 1));
}

static int solve_row(const struct problem *problem, const double *sums, double *row)
{
    size_t columns = problem->reference->columns;
    row[columns] = problem->intercept;
    size_t dependent = solve_normal_equations(sums, unknowns_of(problem), row);
    for (size_t c = 0; c < columns; c++) row[c] /= problem->mean_people;
    if (!dependent) return 0;
    return fail("%s: without one jackknife block, %s cannot be told from the other LD scores",
                problem->trait, predictor_name(problem, dependent - 1));
}

/* Fill `rows` as in struct fit. */
static int solve_with_jackknife(const struct problem *problem, double *rows)
{
    size_t width = unknowns_of(problem) + 1, cells = width * width;
    size_t stride = problem->reference->columns + 1;
    double *total = NEW(double, (problem->blocks + 1) * cells), *blocks = total + cells;
    double weights = 0;
    struct products products;
    products_init(&products, width);
    for (size_t b = 0; b < problem->blocks; b++) {
        double *block = blocks + b * cells;
        weights += add_rows(problem, problem->edges[b], problem->edges[b + 1], &products, block);
        for (size_t i = 0; i < cells; i++) total[i] += block[i];
    }
    int result = check_collinearity(problem, total, weights);
    if (result == 0) result = solve_row(problem, total, rows);
    for (size_t b = 0; result == 0 && b < problem->blocks; b++) {
        double *rest = blocks + b * cells;
        for (size_t i = 0; i < cells; i++) rest[i] = total[i] - rest[i];
        result = solve_row(problem, rest, rows + (1 + b) * stride);
    }
    products_free(&products);
    free(total);
    return result;
}

/* With one score, each fit gives the weights of the next. */
static int solve_reweighted(struct problem problem, double *rows)
{
    for (int i = 0; i < REWEIGHTINGS; i++) {
        if (solve_with_jackknife(&problem, rows) < 0) return -1;
        problem.weight_h2 = rows[0] * problem.total_size;
        problem.weight_intercept = rows[1];
        problem.weigh_by_predictor = isnan(problem.intercept);
    }
    return solve_with_jackknife(&problem, rows);
}

/* The product is rounded in doubles, as in ldsc; in integers some edges would move by one. */
static void place_edges(struct problem *problem)
{
    double size = (double)problem->count / (double)problem->blocks;
    for (size_t b = 0; b < problem->blocks; b++) problem->edges[b] = (size_t)((double)b * size);
    problem->edges[problem->blocks] = problem->count;
}

static int check_count(const struct problem *problem)
{
    if (problem->count >= problem->blocks && problem->count > 2 * unknowns_of(problem)) return 0;
    return fail("%s: too few SNPs (%zu) remain for the regression", problem->trait, problem->count);
}

/* The first step: fit the intercept without the large statistics. Its blocks are then stretched
 * over all of `whole`, so that both steps leave out the same parts of the genome. */
static int fit_intercept(struct problem *whole, double *rows)
{
    struct association *small = NEW(struct association, whole->count);
    size_t *places = NEW(size_t, whole->count);
    double limit = isnan(whole->options->two_step) ? USUAL_TWO_STEP : whole->options->two_step;
    struct problem step = *whole;
    step.rows = small;
    step.count = 0;
    for (size_t i = 0; i < whole->count; i++) {
        if (whole->rows[i].chi2 >= limit) continue;
        places[step.count] = i;
        small[step.count++] = whole->rows[i];
    }
    step.blocks = whole->blocks = MIN(whole->blocks, step.count);
    int result = check_count(&step);
    if (result == 0) {
        place_edges(&step);
        result = solve_reweighted(step, rows);
        for (size_t b = 1; b < step.blocks; b++) whole->edges[b] = places[step.edges[b]];
        whole->edges[step.blocks] = whole->count;
    }
    free(small);
    free(places);
    return result;
}

/* How far tau falls when a fixed intercept rises by one. */
static double slope_per_intercept(const struct problem *problem)
{
    double linear = 0, squared = 0;
    for (const struct association *row = problem->rows; row < problem->rows + problem->count;
         row++) {
        double x = row->people * problem->reference->totals[row->snp];
        double weight = weight_of(problem, row);
        linear += weight * x;
        squared += weight * x * x;
    }
    return linear / squared;
}

static int solve_in_two_steps(struct problem *problem, double *rows)
{
    double *first = NEW(double, 2 * (problem->blocks + 1));
    int result = fit_intercept(problem, first);
    problem->intercept = first[1];
    if (result == 0) result = solve_reweighted(*problem, rows);
    double slope = slope_per_intercept(problem);
    for (size_t row = 1; result == 0 && row <= problem->blocks; row++) {
        rows[2 * row] -= slope * (first[2 * row + 1] - first[1]);
        rows[2 * row + 1] = first[2 * row + 1];
    }
    free(first);
    return result;
}

static void remove_outliers(struct sumstats *sumstats, size_t columns, double limit)
{
    if (isnan(limit) && columns == 1) return;
    if (isnan(limit)) {
        limit = 80;
        for (size_t i = 0; i < sumstats->count; i++)
            limit = MAX(limit, 0.001 * sumstats->rows[i].people);
    }
    size_t kept = 0;
    for (size_t i = 0; i < sumstats->count; i++)
        if (sumstats->rows[i].chi2 < limit) sumstats->rows[kept++] = sumstats->rows[i];
    if (kept < sumstats->count)
        report_note("%s: skipped %zu SNPs with a chi-square of %g or more", sumstats->path,
                    sumstats->count - kept, limit);
    sumstats->count = kept;
}

/* Summarise the statistics, and take the first weights from their mean. */
static int start_from_means(struct problem *problem, struct fit *fit)
{
    double *chi2 = NEW(double, problem->count), count = (double)problem->count;
    double chi2_sum = 0, people = 0, predictors = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const struct association *row = &problem->rows[i];
        chi2_sum += chi2[i] = row->chi2;
        people += row->people;
        predictors += row->people * problem->reference->totals[row->snp];
    }
    fit->mean_chi2 = chi2_sum / count;
    fit->lambda_gc = median(chi2, problem->count) / MEDIAN_NULL_CHI2;
    free(chi2);
    for (size_t c = 0; c < problem->reference->columns; c++)
        problem->total_size += problem->reference->sizes[c];
    problem->mean_people = people / count;
    problem->weight_intercept = isnan(problem->intercept) ? 1 : problem->intercept;
    problem->weight_h2 =
        problem->total_size * (fit->mean_chi2 - problem->weight_intercept) / (predictors / count);
    if (problem->total_size > 0) return 0;
    return fail("the annotations sum to %g SNPs: the model needs a base annotation of ones",
                problem->total_size);
}

int regress(struct fit *fit, const struct reference *reference, struct sumstats *sumstats,
            const struct regression_options *options)
{
    remove_outliers(sumstats, reference->columns, options->chi2_max);
    struct problem problem = {.reference = reference,
                              .options = options,
                              .trait = sumstats->path,
                              .rows = sumstats->rows,
                              .count = sumstats->count,
                              .intercept = options->intercept,
                              .blocks = MIN(options->blocks, sumstats->count)};
    *fit = (struct fit){.snps = problem.count,
                        .width = reference->columns + 1,
                        .fixed_intercept = !isnan(options->intercept)};
    if (check_count(&problem) < 0 || start_from_means(&problem, fit) < 0) return -1;
    fit->rows = NEW(double, (problem.blocks + 1) * fit->width);
    problem.edges = NEW(size_t, problem.blocks + 1);
    place_edges(&problem);
    int result = reference->columns > 1 ? solve_with_jackknife(&problem, fit->rows)
                 : fit->fixed_intercept ? solve_reweighted(problem, fit->rows)
                                        : solve_in_two_steps(&problem, fit->rows);
    fit->blocks = problem.blocks;
    free(problem.edges);
    return result;
}

struct estimate fit_parameter(const struct fit *fit, size_t index)
{
    const double *without = fit->rows + fit->width + index;
    return (struct estimate){fit->rows[index],
                             sqrt(jackknife_covariance(without, without, fit->blocks, fit->width))};
}

double fit_row_sum(const struct fit *fit, size_t row, const double *weights)
{
    double sum = 0;
    for (size_t c = 0; c + 1 < fit->width; c++) sum += weights[c] * fit->rows[row * fit->width + c];
    return sum;
}

struct estimate fit_sum(const struct fit *fit, const double *weights, const double *divisor)
{
    double *sums = NEW(double, fit->blocks + 1);
    for (size_t row = 0; row <= fit->blocks; row++)
        sums[row] = fit_row_sum(fit, row, weights) / (divisor ? fit_row_sum(fit, row, divisor) : 1);
    struct estimate sum = {sums[0], sqrt(jackknife_covariance(sums + 1, sums + 1, fit->blocks, 1))};
    free(sums);
    return sum;
}
