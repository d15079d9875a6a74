/* Small systems of linear equations, for the tools that do not link LAPACK. */
#ifndef COALPIPE_STATS_SOLVE_H
#define COALPIPE_STATS_SOLVE_H

#include <stdbool.h>
#include <stddef.h>

/* Replace `vector` by the solution of matrix · x = vector, and the lower triangle of the symmetric
 * matrix by its Cholesky factor. False if it is not positive definite. */
bool solve_positive(double *matrix, double *vector, size_t size);

/* Its first two steps: finding the factor L, and replacing `vector` by L⁻¹ · vector. */
bool cholesky_factorise(double *matrix, size_t size);
void cholesky_forward(const double *factor, double *vector, size_t size);

#endif
