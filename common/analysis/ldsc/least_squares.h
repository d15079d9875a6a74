/* Least squares through the normal equations, with a block jackknife, on BLAS and LAPACK.
 * Matrices are square and hold one triangle: element (i, j) with i <= j is at i * width + j. */
#ifndef COALPIPE_ANALYSIS_LDSC_LEAST_SQUARES_H
#define COALPIPE_ANALYSIS_LDSC_LEAST_SQUARES_H

#include <stddef.h>

/* The most threads that may be inside BLAS at once. */
enum { MOST_BLAS_CALLERS = 48 };

/* Call once, first. Each caller then does its own sums, in an order that no thread count changes.
 * Returns how many of the threads `wanted` may call. */
int blas_use_calling_threads(int wanted);

/* Sums of products of columns, to which rows are added one at a time. */
struct products {
    size_t width, pending;
    double *rows, *sums;
};
void products_init(struct products *products, size_t width);
/* Where to put the next row. */
double *products_next_row(struct products *products);
/* Add the sums so far to `total`, and start again from nothing. */
void products_move(struct products *products, double *total);
void products_free(struct products *products);

/* `sums` are the products of `unknowns` predictors and, last, the response.
 * Returns 0, or else 1 plus the index of a predictor that depends on those before it. */
size_t solve_normal_equations(const double *sums, size_t unknowns, double *solution);

/* For each predictor, the sum of its squared residuals when it is regressed on all others.
 * Returns as solve_normal_equations does. */
size_t unexplained_squares(const double *sums, size_t unknowns, double *squares);

#endif
