/* Sorting and searching, beyond qsort and bsearch. */
#ifndef COALPIPE_BASE_ORDER_H
#define COALPIPE_BASE_ORDER_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* -1, 0 or 1, for a comparator. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef int comparator(const void *a, const void *b);

static inline int compare_uint64(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static inline int compare_double(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* qsort, for users' files, which are mostly in order already. */
static inline void sort_if_needed(void *array, size_t count, size_t size, comparator *compare)
{
    const char *bytes = array;
    size_t sorted = 1;
    while (sorted < count && compare(bytes + (sorted - 1) * size, bytes + sorted * size) <= 0)
        sorted++;
    if (sorted < count) qsort(array, count, size, compare);
}

/* By their digits, which for many keys is several times quicker than qsort. */
void sort_keys(uint64_t *keys, size_t count);

/* In a sorted array, the index of the first element that is not before `key`; `count` if there is
 * none. `compare` gets an element, and then the key. */
static inline size_t lower_bound(const void *key, const void *array, size_t count, size_t size,
                                 comparator *compare)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare((const char *)array + middle * size, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
