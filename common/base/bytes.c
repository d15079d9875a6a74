#include "base/bytes.h"

#include <string.h>

#include "base/memory.h"

void bytes_append(struct bytes *bytes, const void *data, size_t size)
{
    if (!size) return;
    RESERVE(bytes->data, bytes->capacity, bytes->size + size);
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
}

bool bytes_equal(const struct bytes *a, const struct bytes *b)
{
    return a->size == b->size && !memcmp(a->data, b->data, a->size);
}
