/* Operations on strings that only some C libraries have. */
#ifndef COALPIPE_BASE_TEXT_H
#define COALPIPE_BASE_TEXT_H

#include <string.h>

/* The first `c` in the text, or else its end. */
static inline const char *find_or_end(const char *text, char c)
{
    const char *found = strchr(text, c);
    return found ? found : text + strlen(text);
}

/* The last `c` before `end`, or NULL. */
static inline const char *find_last(const char *start, const char *end, char c)
{
    while (end > start)
        if (*--end == c) return end;
    return NULL;
}

/* Returns the end of the copy. */
static inline char *put_text(char *to, const char *text, size_t length)
{
    memcpy(to, text, length);
    return to + length;
}

/* As strcmp, but whole numbers go by value: a2 is before a10. Digits that start with a zero are
 * read as a fraction, so 00, 01, 010, 09, 0 and 1 are in order. */
int compare_numbered(const char *a, const char *b);

#endif
