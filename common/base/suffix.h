/* Telling files by the ends of their names. */
#ifndef COALPIPE_BASE_SUFFIX_H
#define COALPIPE_BASE_SUFFIX_H

#include <stdbool.h>
#include <string.h>

static inline bool has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && !strcmp(text + length - wanted, suffix);
}

#endif
