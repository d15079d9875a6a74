#include "analysis/ldsc/least_squares.h"

#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cblas.h>
#include <lapacke.h>

#include "base/memory.h"

enum { ROWS_AT_ONCE = 256 };

/* Only Linux limits the address space. */
#if defined(OPENBLAS_VERSION) && defined(__linux__)
/* As it loads, OpenBLAS starts a thread with a large buffer for each processor, and hangs if there
 * is no room for them. So it is shown a single processor until it has loaded. */
static cpu_set_t processors;

static void hide_processors(void)
{
    cpu_set_t one = {0};
    int current = sched_getcpu();
    if (current < 0 || sched_getaffinity(0, sizeof processors, &processors) < 0) return;
    CPU_SET((size_t)current, &one);
    sched_setaffinity(0, sizeof one, &one);
}
__attribute__((section(".preinit_array"),
               used)) static void (*before_libraries)(void) = hide_processors;

__attribute__((constructor)) static void show_processors(void)
{
    if (CPU_COUNT(&processors)) sched_setaffinity(0, sizeof processors, &processors);
}

/* Each caller needs such a buffer too. Those that are given back are kept for later calls. */
extern void *blas_memory_alloc(int) __attribute__((weak));
extern void blas_memory_free(void *) __attribute__((weak));
enum { BLAS_BUFFER_SIZE = 130 << 20 };

static bool has_room(size_t size)
{
    void *trial = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, size) == 0;
}

/* Buffers beyond the first leave at least as much again for the data. */
static int take_buffers(int wanted)
{
    void *buffers[MOST_BLAS_CALLERS];
    int taken = 0;
    while (taken < wanted && has_room((size_t)BLAS_BUFFER_SIZE * (taken ? (size_t)taken + 2 : 1)))
        buffers[taken++] = blas_memory_alloc(0);
    if (!taken) out_of_memory();
    for (int i = 0; i < taken; i++) blas_memory_free(buffers[i]);
    return taken;
}
#endif

int blas_use_calling_threads(int wanted)
{
    wanted = MIN(wanted, MOST_BLAS_CALLERS);
#ifdef OPENBLAS_VERSION
    openblas_set_num_threads(1);
#endif
#if defined(OPENBLAS_VERSION) && defined(__linux__)
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY && blas_memory_alloc)
        return take_buffers(wanted);
#endif
    return wanted;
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
