/* Allocation that does not return on failure: it reports, and exits with status 1. This is the
 * one place where the library exits, so check sizes that come from input against a limit first.
 * Release everything with free(). */
#ifndef COALPIPE_BASE_MEMORY_H
#define COALPIPE_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#include "base/report.h"

#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xrealloc(void *old, size_t count, size_t size);
/* Uninitialised, on a cache-line boundary. */
NEVER_NULL void *xaligned(size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xformat(const char *format, ...) PRINTF_LIKE(1);
/* Give `array` room for `count` elements, at least doubling *capacity when it must grow. */
NEVER_NULL static inline void *xreserve(void *array, size_t *capacity, size_t count, size_t size)
{
    if (array && count <= *capacity) return array;
    *capacity = count > 2 * *capacity ? count : 2 * *capacity;
    return xrealloc(array, *capacity, size);
}

void free_each(const void *const *pointers, size_t count);

/* For a program's start. Each chunk needs what the last one freed, and glibc would give that back
 * to the system, to be cleared and fetched again page by page. */
void reuse_freed_memory(void);

_Noreturn void out_of_memory(void);
/* After a call into a library that does not say why it failed, made with errno at 0. */
void exit_if_out_of_memory(void);

#define NEW(type, count) ((type *)xcalloc(count, sizeof(type)))
#define RESERVE(array, capacity, count)                                                            \
    ((array) = xreserve(array, &(capacity), count, sizeof(__typeof__((array)[0]))))
#define PUSH(array, count, capacity, ...)                                                          \
    (RESERVE(array, capacity, (size_t)(count) + 1), (array)[count] = (__VA_ARGS__), (count)++)

#define FREE_ALL(...)                                                                              \
    free_each((const void *[]){__VA_ARGS__}, sizeof((const void *[]){__VA_ARGS__}) / sizeof(void *))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* A list that owns its strings. Zeroed is empty. */
struct strings {
    char **items;
    size_t count, capacity;
};
/* The first copies the text; the second takes it over. */
void strings_add(struct strings *list, const char *text);
void strings_take(struct strings *list, char *text);
struct strings strings_copy(const struct strings *list);
bool strings_equal(const struct strings *a, const struct strings *b);
void strings_free(struct strings *list);

#endif
