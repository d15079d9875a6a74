#include "base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { CACHE_LINE = 64, LARGEST_REUSED = 32 << 20, HUGE_PAGE = 2 << 20 };

void out_of_memory(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        report_error("out of memory, under a limit of %llu MB (ulimit -v)",
                     (unsigned long long)limit.rlim_cur >> 20);
    else
        report_error("out of memory");
    exit(EXIT_FAILURE);
}

void reuse_freed_memory(void)
{
#ifdef M_TRIM_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED);
    mallopt(M_TRIM_THRESHOLD, 8 * LARGEST_REUSED);
#endif
}

void exit_if_out_of_memory(void)
{
    if (errno == ENOMEM) out_of_memory();
}

static void *or_exit(void *memory)
{
    if (!memory) out_of_memory();
    return memory;
}

/* Where the system gives huge pages only on request, a large array otherwise costs more in page
 * faults than in its first use. */
static void *in_huge_pages(void *memory, size_t size)
{
#ifdef MADV_HUGEPAGE
    if (size >= HUGE_PAGE) {
        size_t before = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
    }
#endif
    (void)size;
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return in_huge_pages(or_exit(calloc(MAX(count, 1), size)), count * size);
}

void *xrealloc(void *old, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(MAX(count, 1), size, &bytes)) out_of_memory();
    return in_huge_pages(or_exit(realloc(old, bytes)), bytes);
}

void *xaligned(size_t count, size_t size)
{
    if (count > SIZE_MAX / 2 / size) return or_exit(NULL);
    size_t bytes = (count * size / CACHE_LINE + 1) * CACHE_LINE;
    return in_huge_pages(or_exit(aligned_alloc(CACHE_LINE, bytes)), bytes);
}

char *xstrdup(const char *text)
{
    return or_exit(strdup(text));
}

char *xformat(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_exit(length < 0 ? NULL : text);
}

void free_each(const void *const *pointers, size_t count)
{
    for (size_t i = 0; i < count; i++) free((void *)pointers[i]);
}

void strings_take(struct strings *list, char *text)
{
    PUSH(list->items, list->count, list->capacity, text);
}

void strings_add(struct strings *list, const char *text)
{
    strings_take(list, xstrdup(text));
}

struct strings strings_copy(const struct strings *list)
{
    struct strings copy = {0};
    for (size_t i = 0; i < list->count; i++) strings_add(&copy, list->items[i]);
    return copy;
}

bool strings_equal(const struct strings *a, const struct strings *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) same = !strcmp(a->items[i], b->items[i]);
    return same;
}

void strings_free(struct strings *list)
{
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free(list->items);
    *list = (struct strings){0};
}
