/* A growing buffer. */
#ifndef COALPIPE_BASE_BYTES_H
#define COALPIPE_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed is empty. The owner frees `data`. */
struct bytes {
    uint8_t *data;
    size_t size, capacity;
};

void bytes_append(struct bytes *bytes, const void *data, size_t size);
bool bytes_equal(const struct bytes *a, const struct bytes *b);

#endif
