/* NumPy's .npy format, for two-dimensional arrays of floating-point numbers. */
#ifndef COALPIPE_BASE_NPY_H
#define COALPIPE_BASE_NPY_H

#include <stdbool.h>

#include "base/output.h"

/* The values follow as 32-bit floats, row by row. */
void npy_write_header(struct output *out, uint64_t rows, uint64_t columns);

/* A file mapped into memory. */
struct npy {
    size_t rows, columns;
    size_t item_size, row_step, column_step; /* in bytes */
    const uint8_t *values;
    void *mapping;
    size_t size;
};

/* Close the array even if opening fails. */
int npy_open(struct npy *npy, const char *path);
void npy_close(struct npy *npy);

double npy_value(const struct npy *npy, size_t row, size_t column);

#endif
