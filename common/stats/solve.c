#include "stats/solve.h"

#include <math.h>

bool cholesky_factorise(double *matrix, size_t size)
{
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++) {
            double sum = matrix[i * size + j];
            for (size_t k = 0; k < j; k++) sum -= matrix[i * size + k] * matrix[j * size + k];
            if (i == j && !(sum > 0)) return false;
            matrix[i * size + j] = i == j ? sqrt(sum) : sum / matrix[j * size + j];
        }
    return true;
}

void cholesky_forward(const double *factor, double *vector, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        for (size_t k = 0; k < i; k++) vector[i] -= factor[i * size + k] * vector[k];
        vector[i] /= factor[i * size + i];
    }
}

bool solve_positive(double *matrix, double *vector, size_t size)
{
    if (!cholesky_factorise(matrix, size)) return false;
    cholesky_forward(matrix, vector, size);
    for (size_t i = size; i-- > 0;) {
        for (size_t k = i + 1; k < size; k++) vector[i] -= matrix[k * size + i] * vector[k];
        vector[i] /= matrix[i * size + i];
    }
    return true;
}
