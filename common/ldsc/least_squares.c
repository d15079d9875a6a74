#include "ldsc/least_squares.h"

#include <stdlib.h>
#include <string.h>

#include <cblas.h>
#include <lapacke.h>

#include "base/memory.h"

enum { ROWS_AT_ONCE = 256 };

/* OpenBLAS starts a thread for each core as it loads, and they spin for a while unless stopped. */
extern int stop_blas_threads(void) __asm__("blas_thread_shutdown_") __attribute__((weak));

void blas_use_calling_threads(void)
{
#ifdef OPENBLAS_VERSION
    openblas_set_num_threads(1);
    if (stop_blas_threads) stop_blas_threads();
#endif
}

void products_init(struct products *products, size_t width)
{
    *products = (struct products){.width = width,
                                  .rows = xaligned(ROWS_AT_ONCE * width, sizeof(double)),
                                  .sums = NEW(double, width *width)};
}

static void add_pending(struct products *products)
{
    int width = (int)products->width;
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, width, (int)products->pending, 1,
                products->rows, width, 1, products->sums, width);
    products->pending = 0;
}

double *products_next_row(struct products *products)
{
    if (products->pending == ROWS_AT_ONCE) add_pending(products);
    return products->rows + products->pending++ * products->width;
}

void products_move(struct products *products, double *total)
{
    size_t cells = products->width * products->width;
    add_pending(products);
    for (size_t i = 0; i < cells; i++) total[i] += products->sums[i];
    memset(products->sums, 0, cells * sizeof(double));
}

void products_free(struct products *products)
{
    free(products->rows);
    free(products->sums);
}

/* A copy of `sums` with the predictors' part replaced by its Cholesky factor. */
static double *factorise(const double *sums, int unknowns, size_t *dependent)
{
    size_t cells = (size_t)(unknowns + 1) * (size_t)(unknowns + 1);
    double *factor = memcpy(xaligned(cells, sizeof(double)), sums, cells * sizeof(double));
    *dependent = (size_t)LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', unknowns, factor, unknowns + 1);
    return factor;
}

size_t solve_normal_equations(const double *sums, size_t unknowns, double *solution)
{
    int n = (int)unknowns;
    size_t dependent;
    double *factor = factorise(sums, n, &dependent);
    for (size_t i = 0; i < unknowns; i++) solution[i] = sums[i * (unknowns + 1) + unknowns];
    if (!dependent) LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', n, 1, factor, n + 1, solution, n);
    free(factor);
    return dependent;
}

size_t unexplained_squares(const double *sums, size_t unknowns, double *squares)
{
    int n = (int)unknowns;
    size_t dependent;
    double *inverse = factorise(sums, n, &dependent);
    if (!dependent) LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', n, inverse, n + 1);
    for (size_t i = 0; i < unknowns; i++) squares[i] = 1 / inverse[i * (unknowns + 1) + i];
    free(inverse);
    return dependent;
}
