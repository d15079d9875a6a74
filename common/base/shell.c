#include "base/shell.h"

#include <string.h>

#include "base/memory.h"

char *shell_quoted(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%^";
    static const char apostrophe[] = "'\\''";
    if (*word && !word[strspn(word, plain)]) return xstrdup(word);
    char *quoted = NEW(char, strlen(apostrophe) * strlen(word) + sizeof "''"), *end = quoted;
    *end++ = '\'';
    for (; *word; word++) end = *word == '\'' ? stpcpy(end, apostrophe) : mempcpy(end, word, 1);
    *end = '\'';
    return quoted;
}
